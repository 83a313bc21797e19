//! Copying bytes. Most strings are short enough for two overlapping words to beat a
//! library call, which would also cost its caller the registers that it has in use.

use std::ptr;

/// Appends `bytes` to `out` if that has room, and tells whether it had.
#[inline(always)]
pub(crate) fn try_append(out: &mut Vec<u8>, bytes: &[u8]) -> bool {
    let length = out.len();
    let has_room = bytes.len() <= out.capacity() - length;
    if has_room {
        // SAFETY: the spare capacity takes the bytes, which initialise it.
        unsafe {
            copy(bytes, out.as_mut_ptr().add(length));
            out.set_len(length + bytes.len());
        }
    }
    has_room
}

/// # Safety
/// `to` has room for `bytes`, and does not overlap them.
#[inline(always)]
pub(super) unsafe fn copy(bytes: &[u8], to: *mut u8) {
    let (from, length) = (bytes.as_ptr(), bytes.len());
    // SAFETY: each arm passes a width of at most `length`, so both ranges are in bounds.
    let copy_ends = |width: usize| unsafe {
        ptr::copy_nonoverlapping(from, to, width);
        ptr::copy_nonoverlapping(from.add(length - width), to.add(length - width), width);
    };
    if length < 4 {
        if length >= 2 {
            copy_ends(2);
        } else if length == 1 {
            copy_ends(1);
        }
    } else if length <= 8 {
        copy_ends(4);
    } else if length <= 16 {
        copy_ends(8);
    } else {
        // SAFETY: passed on to the caller.
        unsafe { ptr::copy_nonoverlapping(from, to, length) };
    }
}
