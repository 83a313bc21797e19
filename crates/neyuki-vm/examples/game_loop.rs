//! Gives each script a slice of fuel per frame, so one that never ends cannot stall the others.

use neyuki_vm::prelude::*;

#[derive(Default, UserData)]
struct World {
    /// The number of the frame being played.
    #[neyuki(get)]
    frame: u32,
    log: Vec<String>,
}

#[userdata_impl]
impl World {
    /// Adds a line to the log.
    fn say(&mut self, line: String) {
        self.log.push(line);
    }
}

const SCRIPTS: [&str; 2] = [
    "while true do end",
    "while world.frame < 3 do end  world:say(`awake in frame {world.frame}`)",
];

/// Plays five frames.
pub fn main() -> Result<()> {
    let (vm, mut world) = (Vm::new(), World::default());
    let start = |script| vm.load(script).into_function()?.start::<()>(());
    let mut tasks = SCRIPTS.into_iter().map(start).collect::<Result<Vec<_>>>()?;

    for frame in 1..=5 {
        world.frame = frame;
        vm.scope(|scope| {
            vm.globals().set("world", scope.create_userdata_ref_mut(&mut world)?)?;
            tasks.retain_mut(|task| matches!(task.resume(1_000), Ok(None)));
            Ok(())
        })?;
    }

    println!("{:?}, and {} script still running", world.log, tasks.len());
    assert_eq!((world.log, tasks.len()), (vec!["awake in frame 3".to_owned()], 1));
    Ok(())
}
