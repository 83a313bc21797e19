//! A runtime that lays out its own objects: a header, a pointer, and bytes of any number.
#![allow(unsafe_code, reason = "the raw interface is unsafe")]

use neyuki_gc::Tracer;
use neyuki_gc::raw::{Client, Collector, Effort, Header, MAX_SMALL_SIZE, Object};

#[repr(C)]
struct Record {
    /// Its `word` is the number of bytes that follow the struct, and its first byte is their value.
    header: Header,
    next: Option<Object>,
}

struct Runtime {
    collector: Collector,
    roots: Vec<Object>,
}

// SAFETY: the roots are listed, and a record's one pointer is set before any step sees it.
unsafe impl Client for Runtime {
    fn trace_roots(&self, tracer: &mut Tracer) {
        self.roots.iter().for_each(|root| tracer.mark(*root));
    }

    unsafe fn trace(&self, object: Object, tracer: &mut Tracer) {
        if let Some(next) = next(object) {
            tracer.mark(next);
        }
    }
}

impl Runtime {
    fn new() -> Self {
        // SAFETY: the tests use only objects that they have kept alive.
        let collector = unsafe { Collector::new() };
        collector.set_stress(true);
        Self { collector, roots: Vec::new() }
    }

    fn record(&self, byte: u8, length: usize, next: Option<Object>) -> Option<Object> {
        let header = Header::new(1, 0, [byte, 0], length as u32);
        let object = self.collector.allocate_object(size_of::<Record>() + length, header)?;
        // SAFETY: the object is new, and has room for the struct and the bytes.
        unsafe {
            (&raw mut (*object.cast::<Record>().as_ptr()).next).write(next);
            object.cast::<Record>().add(1).cast::<u8>().write_bytes(byte, length);
        }
        Some(object)
    }

    fn step(&self, effort: Effort) {
        // SAFETY: the tests use only objects that they have kept alive.
        unsafe { self.collector.step(self, effort) };
    }

    fn finalized(&self) -> Vec<Object> {
        std::iter::from_fn(|| self.collector.take_finalizable()).collect()
    }
}

fn next(object: Object) -> Option<Object> {
    // SAFETY: every object is a record.
    unsafe { object.cast::<Record>().as_ref().next }
}

/// The byte that fills a record, unless that has been overwritten.
fn content(object: Object) -> Option<u8> {
    let (byte, length) = (object.header().bytes[0].get(), object.header().word.get() as usize);
    // SAFETY: that many initialised bytes follow a record.
    let bytes = unsafe {
        std::slice::from_raw_parts(object.cast::<Record>().add(1).cast::<u8>().as_ptr(), length)
    };
    bytes.iter().all(|it| *it == byte).then_some(byte)
}

#[test]
fn objects_of_every_size_keep_their_bytes_until_they_die() {
    let mut runtime = Runtime::new();
    let lengths: Vec<_> = (0..MAX_SMALL_SIZE + 64).step_by(8).chain([100_000, 3 << 20]).collect();
    for (byte, &length) in (0..=255).cycle().zip(&lengths) {
        runtime.record(!byte, length, None);
        runtime.roots =
            Vec::from_iter(runtime.record(byte, length, runtime.roots.first().copied()));
        runtime.step(Effort::Paced);
    }
    runtime.step(Effort::Full);
    let chain = std::iter::successors(runtime.roots.first().copied(), |it| next(*it));
    assert!(chain.map(content).eq((0..lengths.len()).rev().map(|index| Some(index as u8))));
    assert!(runtime.collector.used_bytes() >= lengths.iter().sum());

    runtime.roots.clear();
    runtime.step(Effort::Full);
    assert_eq!(runtime.collector.used_bytes(), 0);
}

#[test]
fn a_finalizer_gets_its_object_once_with_all_that_it_holds() {
    let mut runtime = Runtime::new();
    for byte in 1..=3 {
        let object = runtime.record(byte, 8, runtime.record(byte + 10, 50_000, None)).unwrap();
        runtime.collector.finalize_later(object);
        runtime.roots.extend((byte == 2).then_some(object));
    }
    runtime.step(Effort::Full);
    runtime.step(Effort::Full);
    let contents = |object| (content(object).unwrap(), content(next(object).unwrap()).unwrap());
    assert_eq!(Vec::from_iter(runtime.finalized().into_iter().map(contents)), [(3, 13), (1, 11)]);

    runtime.step(Effort::Full);
    assert_eq!(runtime.finalized(), []);
    assert!(runtime.collector.used_bytes() < 100_000);
    runtime.collector.finalize_all();
    assert_eq!(runtime.finalized(), runtime.roots);
}

#[test]
fn the_limit_counts_what_is_alive_and_refuses_what_cannot_fit() {
    let mut runtime = Runtime::new();
    runtime.collector.set_limit(1 << 20);
    assert_eq!(runtime.record(0, 2 << 20, None), None);
    runtime.roots = Vec::from_iter((0..2).filter_map(|_| runtime.record(0, 600_000, None)));
    runtime.step(Effort::Full);
    assert!(runtime.collector.is_over_limit());
    runtime.roots.pop();
    runtime.step(Effort::Full);
    assert!(!runtime.collector.is_over_limit());
}
