//! The collector through its safe and its raw interface.

#[path = "../../examples/lambda.rs"]
mod lambda;
mod model;
mod raw;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use neyuki_gc::{Ephemeron, Gc, GcCell, GcRefCell, Heap, Rootable, Static, Trace};

#[test]
fn the_example_runs() {
    lambda::main();
}

struct Empty;

impl Rootable for Empty {
    type Root<'gc> = ();
}

#[test]
fn garbage_is_collected_without_being_asked() {
    let mut heap = Heap::<Empty>::new(|_| ());
    for _ in 0..20_000 {
        heap.enter(|mc, _| Gc::new(mc, [0_u64; 250]).len());
    }
    assert!(heap.enter(|mc, _| mc.used_bytes()) < 4 << 20);
}

#[test]
fn memory_outside_the_heap_counts_until_its_owner_dies() {
    let mut heap = Heap::<Empty>::new(|_| ());
    let used = heap.enter(|mc, _| {
        Gc::new(mc, String::new()).set_external_size(mc, 50 << 20);
        mc.used_bytes()
    });
    assert!(used >= 50 << 20);
    assert!(heap.enter(|mc, _| mc.used_bytes()) < 1 << 20);
}

#[test]
#[should_panic = "the cell belongs to another object"]
fn a_store_cannot_run_the_barrier_of_another_object() {
    Heap::<Empty>::new(|_| ()).enter(|mc, _| {
        let [first, second] = [0, 1].map(|n| Gc::new(mc, GcCell::new(n)));
        first.set(mc, second.value(), 2);
    });
}

#[test]
fn a_destructor_that_panics_stops_neither_the_others_nor_the_heap() {
    struct Bomb;

    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("a bug in a destructor");
        }
    }

    let (mut heap, witness) = (Heap::<Empty>::new(|_| ()), Rc::new(()));
    heap.enter(|mc, _| {
        Gc::new(mc, Static(Bomb));
        Gc::new(mc, Static(witness.clone()));
    });
    assert!(catch_unwind(AssertUnwindSafe(|| heap.collect())).is_err());
    assert_eq!(Rc::strong_count(&witness), 1);
    heap.collect();
}

#[test]
fn a_long_chain_of_ephemerons_lives_and_dies_with_its_first_key() {
    const LENGTH: usize = 100_000;

    #[derive(Trace)]
    struct Chain<'gc> {
        first: GcCell<Option<Gc<'gc, usize>>>,
        links: GcRefCell<Vec<Ephemeron<'gc, usize, usize>>>,
    }

    impl Rootable for Chain<'static> {
        type Root<'gc> = Chain<'gc>;
    }

    let mut heap = Heap::<Chain>::new(|mc| {
        let keys: Vec<_> = (0..=LENGTH).map(|key| Gc::new(mc, key)).collect();
        // Backwards, so that each pass over the list would find only one more.
        let links = keys.windows(2).rev().map(|pair| Ephemeron::new(pair[0], pair[1])).collect();
        Chain { first: GcCell::new(Some(keys[0])), links: GcRefCell::new(links) }
    });
    let survivors = |heap: &mut Heap<Chain<'static>>| {
        heap.collect();
        heap.enter(|_, chain| chain.links.borrow().iter().filter_map(Ephemeron::get).count())
    };
    assert_eq!(survivors(&mut heap), LENGTH);
    heap.enter(|mc, chain| chain.set(mc, &chain.first, None));
    assert_eq!(survivors(&mut heap), 0);
}
