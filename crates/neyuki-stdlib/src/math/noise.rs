//! Perlin's improved noise of 2002.

use neyuki_messages::base;
use neyuki_vm::native;
use neyuki_vm::native::Result;

use super::floats::lerp;

/// Returns smooth noise from about -1 to 1 at a point. It is 0 where all coordinates are whole,
/// and repeats every 256.
///
/// ```nyk
/// assert(math.noise(0.5, 0.25, 0.125) == -0.08358576893806458)
/// ```
#[native(returns = "float", raises(base::not_finite))]
pub fn noise<'gc>(x: f64, y: Option<f64>, z: Option<f64>) -> Result<'gc, f64> {
    let (x, y, z) =
        (Axis::at(x, "x")?, Axis::at(y.unwrap_or(0.0), "y")?, Axis::at(z.unwrap_or(0.0), "z")?);
    let shuffle = |hash: u8, cell: u8| PERMUTATION[usize::from(hash.wrapping_add(cell))];
    let noise = z.blend(|z_cell, z| {
        y.blend(|y_cell, y| {
            x.blend(|x_cell, x| {
                gradient(shuffle(shuffle(shuffle(0, x_cell), y_cell), z_cell), x, y, z)
            })
        })
    });
    // Adding zero turns -0 into 0.
    Ok(noise + 0.0)
}

/// Where a point lies along one axis of the lattice.
struct Axis {
    cell: u8,
    offset: f64,
}

impl Axis {
    #[inline(always)]
    fn at<'gc>(coordinate: f64, name: &str) -> Result<'gc, Self> {
        if !coordinate.is_finite() {
            return Err(base::not_finite(name).into());
        }
        let floor = coordinate.floor();
        // Every float beyond the range of `i64` is a multiple of 256.
        let cell = if floor.abs() < i64::MAX as f64 { floor as i64 as u8 } else { 0 };
        Ok(Self { cell, offset: coordinate - floor })
    }

    /// Fades between what `at` gives for the cell on either side and the offset from it.
    #[inline(always)]
    fn blend(&self, at: impl Fn(u8, f64) -> f64) -> f64 {
        let t = self.offset;
        let fade = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
        lerp(at(self.cell, t), at(self.cell.wrapping_add(1), t - 1.0), fade)
    }
}

/// The product of the offset with the one of a cube's twelve edge directions that `hash` picks.
#[inline(always)]
fn gradient(hash: u8, x: f64, y: f64, z: f64) -> f64 {
    let [along_x, along_y, along_z] = DIRECTIONS[usize::from(hash % 16)];
    along_x * x + along_y * y + along_z * z
}

#[rustfmt::skip]
const DIRECTIONS: [[f64; 3]; 16] = [
    [1., 1., 0.], [-1., 1., 0.], [1., -1., 0.], [-1., -1., 0.],
    [1., 0., 1.], [-1., 0., 1.], [1., 0., -1.], [-1., 0., -1.],
    [0., 1., 1.], [0., -1., 1.], [0., 1., -1.], [0., -1., -1.],
    [1., 1., 0.], [0., -1., 1.], [-1., 1., 0.], [0., -1., -1.],
];

const PERMUTATION: [u8; 256] = [
    151, 160, 137, 91, 90, 15, 131, 13, 201, 95, 96, 53, 194, 233, 7, 225, 140, 36, 103, 30, 69,
    142, 8, 99, 37, 240, 21, 10, 23, 190, 6, 148, 247, 120, 234, 75, 0, 26, 197, 62, 94, 252, 219,
    203, 117, 35, 11, 32, 57, 177, 33, 88, 237, 149, 56, 87, 174, 20, 125, 136, 171, 168, 68, 175,
    74, 165, 71, 134, 139, 48, 27, 166, 77, 146, 158, 231, 83, 111, 229, 122, 60, 211, 133, 230,
    220, 105, 92, 41, 55, 46, 245, 40, 244, 102, 143, 54, 65, 25, 63, 161, 1, 216, 80, 73, 209, 76,
    132, 187, 208, 89, 18, 169, 200, 196, 135, 130, 116, 188, 159, 86, 164, 100, 109, 198, 173,
    186, 3, 64, 52, 217, 226, 250, 124, 123, 5, 202, 38, 147, 118, 126, 255, 82, 85, 212, 207, 206,
    59, 227, 47, 16, 58, 17, 182, 189, 28, 42, 223, 183, 170, 213, 119, 248, 152, 2, 44, 154, 163,
    70, 221, 153, 101, 155, 167, 43, 172, 9, 129, 22, 39, 253, 19, 98, 108, 110, 79, 113, 224, 232,
    178, 185, 112, 104, 218, 246, 97, 228, 251, 34, 242, 193, 238, 210, 144, 12, 191, 179, 162,
    241, 81, 51, 145, 235, 249, 14, 239, 107, 49, 192, 214, 31, 181, 199, 106, 157, 184, 84, 204,
    176, 115, 121, 50, 45, 127, 4, 150, 254, 138, 236, 205, 93, 222, 114, 67, 29, 24, 72, 243, 141,
    128, 195, 78, 66, 215, 61, 156, 180,
];
