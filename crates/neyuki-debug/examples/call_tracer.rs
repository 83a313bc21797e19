//! A call tracer. It knows only `Introspect`, so it would run on a mock as well.

use neyuki_vm::introspect::{Event, Events, Introspect, Observer, Probe, Resume, Scope};
use neyuki_vm::{Dialect, Error, Vm};

const SCRIPT: &str = "
    local function gcd(a, b)
        if b == 0 then return a end
        return (gcd(b, a % b))
    end
    return (gcd(84, 36))";

struct Tracer;

impl<I: Introspect> Observer<I> for Tracer {
    fn observe(&mut self, vm: I, event: Event<I>) -> Resume<I> {
        let mut frames = vm.frames(vm.running_thread());
        let frame = frames.next().expect("a call has a frame");
        let indent = "  ".repeat(frames.count());
        let show = |scope| {
            let entries = vm.list(scope, 0..usize::MAX).unwrap_or_default();
            entries.iter().map(|it| vm.describe(it.value).text).collect::<Vec<_>>().join(", ")
        };
        if let (Event::Call, Ok(proto)) = (event, vm.frame_info(frame).proto) {
            let name = vm.proto_info(proto).name;
            println!(
                "{indent}{}({})",
                name.as_deref().unwrap_or("main"),
                show(Scope::Locals(frame))
            );
        } else {
            println!("{indent}= {}", show(Scope::Results(frame)));
        }
        Resume::Continue
    }
}

fn main() -> Result<(), Error> {
    Vm::new().run(
        |cx| {
            let vm = cx.inspect();
            vm.attach(Probe::Events(Events::CALL | Events::RETURN), Box::new(Tracer));
            let main = vm.load(SCRIPT.as_bytes(), "=gcd", Dialect::Neyuki).expect("it compiles");
            Ok(cx.call(main, &[]))
        },
        |_, results| assert_eq!(results[0].as_integer(), Some(12)),
    )
}
