use std::cell::RefCell;
use std::rc::Rc;

use super::*;

/// Counts.
#[derive(Default, UserData)]
pub struct Counter {
    /// The total so far.
    #[neyuki(get, set)]
    count: i64,
    #[neyuki(get, name = "label")]
    title: String,
    #[neyuki(trace)]
    listeners: Vec<Traced<Function>>,
    _witness: Rc<()>,
}

#[userdata_impl]
impl Counter {
    fn new(title: &str) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds to the total.
    ///
    /// Fails if that overflows.
    fn add(&mut self, step_size: Option<i64>) -> Result<i64, &'static str> {
        self.count = self.count.checked_add(step_size.unwrap_or(1)).ok_or("too many")?;
        Ok(self.count)
    }

    fn absorb(&mut self, other: &mut Self) {
        self.count += std::mem::take(&mut other.count);
    }

    fn listen(&mut self, listener: Traced<Function>) {
        self.listeners.push(listener);
    }

    fn notify(&self, vm: &Vm) -> Result<Table> {
        let answers = self.listeners.iter().map(|listener| listener.get()?.call::<Value>(()));
        vm.create_sequence_from(answers.collect::<Result<Vec<_>>>()?)
    }

    #[neyuki(name = "__tostring")]
    fn describe(&self) -> String {
        format!("{} at {}", self.title, self.count)
    }

    pub async fn add_later(&mut self, step: i64) -> i64 {
        tokio::task::yield_now().await;
        self.count += step;
        self.count
    }

    #[neyuki(skip)]
    fn watched(witness: &Rc<()>) -> Self {
        Self { _witness: witness.clone(), ..Self::default() }
    }
}

#[test]
fn derived_members_work_in_both_dialects() -> Result<()> {
    for dialect in [Dialect::Neyuki, Dialect::Lua] {
        let vm = stressed(dialect);
        vm.globals().set("Counter", vm.create_proxy::<Counter>()?)?;
        let script = "
            local a, b = Counter.new('a'), Counter.new('b')
            a.count = 10 a:add() b:add(5) a:absorb(b)
            return tostring(a), b.count, b.label, a.watched";
        assert_eq!(
            vm.load(script).eval::<(String, i64, String, Value)>()?,
            ("a at 16".into(), 0, "b".into(), Nil)
        );
    }
    Ok(())
}

#[test]
fn a_script_that_misuses_userdata_gets_an_error() -> Result<()> {
    let vm = stressed(Dialect::Neyuki);
    vm.globals().set("c", Counter::default())?;
    for (script, expected) in [
        ("c.label = ''", "cannot set field 'label' of Counter"),
        ("c.add(1)", "bad self: expected Counter, got number (call a method with ':')"),
        ("c:add('1')", "bad argument #1: expected int, got string"),
        ("c:absorb(c)", "Counter is already borrowed"),
        ("c:add(1 << 62) c:add(1 << 62)", "too many"),
        ("c:listen(function() c:add() end) c:notify()", "Counter is already borrowed"),
    ] {
        assert_eq!(message(vm.load(script).exec()), expected);
    }
    let counter: AnyUserData = vm.globals().get("c")?;
    assert_eq!(counter.take::<Counter>()?.count, 1 << 62);
    assert_eq!(message(counter.get::<i64>("count")), "Counter is no longer available");
    Ok(())
}

#[test]
fn a_type_can_be_declared_by_hand() -> Result<()> {
    struct Metres(f64);

    impl UserData for Metres {
        fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
            methods.add_method("value", |_, this, ()| Ok(this.0));
            methods.add_meta_method(MetaMethod::Index, |_, _, key: String| Ok(key));
            methods.add_meta_function(MetaMethod::Mul, |_, (n, it): (f64, UserDataRef<Self>)| {
                Ok(Self(n * it.0))
            });
        }
    }

    let vm = stressed(Dialect::Lua);
    let script = "local m = ... return (2 * m):value(), m.other, getmetatable(m)";
    let expected = (3.0, "other".to_owned(), "Metres".to_owned());
    assert_eq!(expected, vm.load(script).call(Metres(1.5))?);
    Ok(())
}

#[test]
fn a_cycle_through_a_traced_field_is_freed() -> Result<()> {
    let (vm, witness) = (stressed(Dialect::Lua), Rc::new(()));
    let counter = vm.create_userdata(Counter::watched(&witness))?;
    let listen =
        vm.load("local c, n = ... c:listen(function() return c.count + n end)").into_function()?;
    for n in 1..=2 {
        listen.call::<()>((&counter, n))?;
        vm.gc_collect()?;
    }
    assert_eq!(counter.call_method::<Vec<i64>>("notify", ())?, [1, 2]);
    drop(counter);
    vm.gc_collect()?;
    assert_eq!(Rc::strong_count(&witness), 1);
    Ok(())
}

#[test]
fn a_traced_value_that_is_moved_out_outlives_its_userdata() -> Result<()> {
    let (vm, witness) = (stressed(Dialect::Lua), Rc::new(()));
    let counter = vm.create_userdata(Counter::watched(&witness))?;
    counter.call_method::<()>("listen", vm.load("return 5").into_function()?)?;
    vm.gc_collect()?;
    let listener = counter.borrow_mut::<Counter>()?.listeners.remove(0);
    drop(counter);
    vm.gc_collect()?;
    assert_eq!((Rc::strong_count(&witness), listener.get()?.call(())?), (1, 5));
    Ok(())
}

#[test]
fn a_scope_lends_userdata_until_it_ends() -> Result<()> {
    let (vm, mut mine, theirs) = (stressed(Dialect::Lua), Counter::default(), Counter::new("b"));
    vm.scope(|scope| {
        let (mine, theirs) =
            (scope.create_userdata_ref_mut(&mut mine)?, scope.create_userdata_ref(&theirs)?);
        let refusal = "Counter is only lent, and cannot be borrowed this way";
        assert_eq!(message(theirs.call_method::<()>("add", ())), refusal);
        assert_eq!(message(mine.borrow::<Counter>()), refusal);
        assert_eq!(message(mine.take::<Counter>()), refusal);
        mine.borrow_mut_scoped(|counter: &mut Counter| counter.count = 10)?;
        assert_eq!(mine.borrow_scoped(|counter: &Counter| counter.count)?, 10);
        vm.load("kept, other = ... kept:add(#other.label)").call::<()>((mine, theirs))
    })?;
    assert_eq!(mine.count, 11);
    assert_eq!(message(vm.load("kept:add()").exec()), "Counter is no longer available");
    Ok(())
}

#[test]
fn a_destructor_cannot_use_the_vm_that_collects_it() -> Result<()> {
    #[derive(UserData)]
    struct Meddler(Table, Rc<RefCell<String>>);

    impl Drop for Meddler {
        fn drop(&mut self) {
            self.1.replace(message(self.0.set("key", "value")));
        }
    }

    let (vm, report) = (Vm::new(), Rc::default());
    vm.create_userdata(Meddler(vm.create_table()?, Rc::clone(&report)))?;
    vm.gc_collect()?;
    assert_eq!(*report.borrow(), "the VM cannot be used while it collects garbage");
    Ok(())
}

#[test]
fn an_async_method_borrows_its_object_while_it_waits() -> Result<()> {
    let vm = stressed(Dialect::Lua);
    let call = vm
        .load("local c = ... c:add_later(2) return c:add_later(3)")
        .call_async::<i64>(Counter::default());
    assert_eq!(block_on(call)?, 5);
    Ok(())
}
