//! A host's value, owned or lent, which scripts borrow by the rules of a `RefCell`.
//!
//! The cell lies outside the heap, so a borrow can last across calls that collect.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::panic::{self, AssertUnwindSafe};
use std::ptr::NonNull;
use std::rc::Rc;

use neyuki_gc::{Rootable, Trace, Tracer};
use neyuki_messages::host;

use super::{Root, Roots, UserData};
use crate::dispatch::Callback;
use crate::host::{Result, Visitor, short_type_name};
use crate::{Cx, Error};

pub(crate) struct HostCell<T> {
    content: RefCell<Content<T>>,
    /// Lists the value's traced fields.
    visit: fn(&T, &mut Visitor),
    /// Whether a collection has turned those from roots into edges. That is undone before the value
    /// can change, so a field that is moved out is a root again.
    has_edges: Cell<bool>,
}

/// A pointer is valid for as long as it is here: its [`Lender`] removes it first.
enum Content<T> {
    Owned(T),
    Shared(NonNull<T>),
    Exclusive(NonNull<T>),
    Gone,
}

impl<T> HostCell<T> {
    pub fn new(value: T, visit: fn(&T, &mut Visitor)) -> Rc<Self> {
        Self::holding(Content::Owned(value), visit)
    }

    fn holding(content: Content<T>, visit: fn(&T, &mut Visitor)) -> Rc<Self> {
        Rc::new(Self { content: RefCell::new(content), visit, has_edges: Cell::new(false) })
    }

    #[inline]
    pub fn with<R>(&self, work: impl FnOnce(&T) -> R) -> Result<R> {
        match &*self.read()? {
            Content::Owned(value) => Ok(work(value)),
            // SAFETY: the pointer is valid, and the cell's flag rules out a writer.
            Content::Shared(lent) | Content::Exclusive(lent) => Ok(work(unsafe { lent.as_ref() })),
            gone => Err(gone.refusal()),
        }
    }

    #[inline]
    pub fn with_mut<R>(&self, work: impl FnOnce(&mut T) -> R) -> Result<R> {
        match &mut *self.write()? {
            Content::Owned(value) => Ok(work(value)),
            // SAFETY: the pointer is valid, came from a `&mut`, and the flag rules out other users.
            Content::Exclusive(lent) => Ok(work(unsafe { lent.as_mut() })),
            other => Err(other.refusal()),
        }
    }

    pub fn take(&self) -> Result<T> {
        let content = &mut *self.write()?;
        match std::mem::replace(content, Content::Gone) {
            Content::Owned(value) => Ok(value),
            other => {
                *content = other;
                Err(content.refusal())
            }
        }
    }

    #[inline]
    fn read(&self) -> Result<Ref<'_, Content<T>>> {
        self.content.try_borrow().map_err(|_| borrowed::<T>())
    }

    #[inline]
    fn write(&self) -> Result<RefMut<'_, Content<T>>> {
        let content = self.content.try_borrow_mut().map_err(|_| borrowed::<T>())?;
        if let Content::Owned(value) = &*content
            && self.has_edges.take()
        {
            (self.visit)(value, &mut Visitor(&mut Root::become_root));
        }
        Ok(content)
    }
}

#[cold]
fn borrowed<T>() -> Error {
    Error::Misuse(host::borrowed(short_type_name::<T>()))
}

impl<T> Content<T> {
    #[cold]
    fn refusal(&self) -> Error {
        let kind = short_type_name::<T>();
        Error::Misuse(if let Self::Gone = self { host::gone(kind) } else { host::only_lent(kind) })
    }
}

/// A borrow of the `T` in a userdata, which lasts until this is dropped.
pub struct UserDataRef<T: 'static> {
    /// Declared first, so that it is dropped before the cell that it points into.
    guard: Ref<'static, T>,
    _owners: (Rc<HostCell<T>>, Root),
}

/// As [`UserDataRef`], for writing.
pub struct UserDataRefMut<T: 'static> {
    /// Declared first, so that it is dropped before the cell that it points into.
    guard: RefMut<'static, T>,
    _owners: (Rc<HostCell<T>>, Root),
}

impl<T: 'static> HostCell<T> {
    /// A lent value is refused, as the borrow could outlast the loan.
    pub fn borrow(self: Rc<Self>, userdata: Root) -> Result<UserDataRef<T>> {
        // SAFETY: the result holds the `Rc` for longer than the guard, and lends only from itself.
        let content = unsafe { &*Rc::as_ptr(&self) }.read()?;
        let guard = Ref::filter_map(content, |content| match content {
            Content::Owned(value) => Some(value),
            _ => None,
        });
        Ok(UserDataRef { guard: guard.map_err(|it| it.refusal())?, _owners: (self, userdata) })
    }

    pub fn borrow_mut(self: Rc<Self>, userdata: Root) -> Result<UserDataRefMut<T>> {
        // SAFETY: as in `borrow`.
        let content = unsafe { &*Rc::as_ptr(&self) }.write()?;
        let guard = RefMut::filter_map(content, |content| match content {
            Content::Owned(value) => Some(value),
            _ => None,
        });
        Ok(UserDataRefMut { guard: guard.map_err(|it| it.refusal())?, _owners: (self, userdata) })
    }

    pub fn into_userdata<'gc>(self: Rc<Self>, cx: Cx<'gc>) -> UserData<'gc> {
        let instance = Instance { cell: self, roots: cx.roots.clone() };
        let userdata = UserData::traced::<Instance<T>>(cx, instance);
        if let Some(instance) = userdata.downcast_traced::<Instance<T>>() {
            instance.set_external_size(cx.mutation(), size_of::<Self>());
        }
        userdata
    }

    #[inline]
    pub fn of_userdata(userdata: UserData) -> Option<Rc<Self>> {
        Some(userdata.downcast_traced::<Instance<T>>()?.cell.clone())
    }
}

impl<T> Deref for UserDataRef<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> Deref for UserDataRefMut<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> DerefMut for UserDataRefMut<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.guard
    }
}

/// The content of a host's userdata.
struct Instance<T> {
    cell: Rc<HostCell<T>>,
    roots: Rc<Roots>,
}

impl<T: 'static> Rootable for Instance<T> {
    type Root<'gc> = Self;
}

// SAFETY: a `'static` value reaches the heap only through roots, which are valid whether or not
// they are visited here. So no barrier is needed either: a new field is a root until it is scanned.
unsafe impl<T: 'static> Trace for Instance<T> {
    fn trace(&self, tracer: &mut Tracer) {
        let content = self.cell.content.try_borrow();
        let Ok(Content::Owned(value)) = content.as_deref() else { return };
        let mut report = |root: &Root| {
            self.cell.has_edges.set(true);
            root.become_edge(&self.roots, tracer);
        };
        // This runs the host's code, and a heap that is half marked cannot be used again.
        let visit = AssertUnwindSafe(|| (self.cell.visit)(value, &mut Visitor(&mut report)));
        panic::catch_unwind(visit).unwrap_or_else(|_| std::process::abort());
    }
}

/// Makes cells that borrow from `'env`, and empties them before that ends.
pub(crate) struct Lender<'env> {
    loans: RefCell<Vec<Loan>>,
    invariant: PhantomData<&'env mut &'env ()>,
}

/// Empties its cell when dropped, even if an earlier loan's destructor has panicked.
struct Loan(Rc<dyn Revoke>);

trait Revoke {
    fn revoke(&self);
}

impl<T> Revoke for HostCell<T> {
    fn revoke(&self) {
        // A lent value is borrowed only for a closure's run, which nests inside the lender's.
        drop(self.content.replace(Content::Gone));
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.0.revoke();
    }
}

impl<'env> Lender<'env> {
    /// `work` gets only a reference, so it cannot keep the lender from being dropped.
    pub fn during<R>(work: impl FnOnce(&Self) -> R) -> R {
        work(&Self { loans: RefCell::default(), invariant: PhantomData })
    }

    pub fn lend<T: 'static>(&self, value: &'env T) -> Rc<HostCell<T>> {
        self.record(Content::Shared(NonNull::from(value)))
    }

    pub fn lend_mut<T: 'static>(&self, value: &'env mut T) -> Rc<HostCell<T>> {
        self.record(Content::Exclusive(NonNull::from(value)))
    }

    /// The cell must be used only through [`HostCell::with`].
    pub fn lend_callback(
        &self,
        callback: Box<dyn Callback + 'env>,
    ) -> Rc<HostCell<Box<dyn Callback>>> {
        // SAFETY: only the lifetime changes, and the box is dropped with the loan, within `'env`.
        let callback: Box<dyn Callback> = unsafe { std::mem::transmute(callback) };
        self.record(Content::Owned(callback))
    }

    fn record<T: 'static>(&self, content: Content<T>) -> Rc<HostCell<T>> {
        let cell = HostCell::holding(content, |_, _| ());
        self.loans.borrow_mut().push(Loan(cell.clone()));
        cell
    }
}
