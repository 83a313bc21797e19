//! Runs untrusted plug-ins, each in a VM of its own with limits and no access to the system.

use neyuki_vm::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
struct Post {
    title: String,
    tags: Vec<String>,
}

/// What a plug-in sees of the host.
#[derive(Default, UserData)]
struct Blog {
    #[neyuki(trace)]
    filters: Vec<Traced<Function>>,
}

#[userdata_impl]
impl Blog {
    /// Has `filter` called with each post. It returns the post to publish.
    fn on_publish(&mut self, filter: Traced<Function>) {
        self.filters.push(filter);
    }
}

const HELPERS: &str = "return { shout = function(text) return text:upper() .. '!' end }";

const PLUGINS: [(&str, &str); 5] = [
    (
        "shout.lua",
        "blog:on_publish(function(post) post.title = require('helpers').shout(post.title) return post end)",
    ),
    (
        "tag.nyk",
        "blog:on_publish(function(post) table.insert(post.tags, 'checked') return post end)",
    ),
    ("spin.lua", "blog:on_publish(function() while true do pcall(error) end end)"),
    ("hog.lua", "blog:on_publish(function() local s = 'x' while true do s = s:rep(1000) end end)"),
    ("snoop.lua", "blog:on_publish(function() return io.open('notes.txt') end)"),
];

const FUEL_PER_CALL: u64 = 100_000;

struct Plugin {
    vm: Vm,
    blog: AnyUserData,
}

impl Plugin {
    fn load(name: &str, source: &str, helpers: Program) -> Result<Self> {
        let vm = Vm::builder().library(neyuki_stdlib::pure()).memory_limit(4 << 20).build()?;
        vm.set_module_loader(vm.create_function(move |vm, name: String| {
            (name == "helpers").then(|| vm.load(helpers.clone()).into_function()).transpose()
        })?)?;
        let blog = vm.create_userdata(Blog::default())?;
        vm.globals().set("blog", &blog)?;
        vm.set_fuel(Some(FUEL_PER_CALL));
        vm.load(source).set_name(name).exec()?;
        Ok(Self { vm, blog })
    }

    fn filter(&self, post: &Post) -> Result<Post> {
        // Copied out, so that a filter may register another.
        let filters = self.blog.borrow::<Blog>()?.filters.clone();
        self.vm.set_fuel(Some(FUEL_PER_CALL));
        let original = self.vm.to_value(post)?;
        self.vm
            .from_value(filters.iter().try_fold(original, |post, filter| filter.get()?.call(post))?)
    }
}

/// Passes a post through every plugin.
pub fn main() -> Result<()> {
    let helpers = Vm::new().load(HELPERS).set_name("helpers.lua").into_program()?;
    let (mut post, mut failures) = (Post { title: "hello".into(), tags: Vec::new() }, Vec::new());
    for (name, source) in PLUGINS {
        match Plugin::load(name, source, helpers.clone()).and_then(|plugin| plugin.filter(&post)) {
            Ok(filtered) => post = filtered,
            Err(error) => failures.push(error.to_string()),
        }
    }

    println!("{post:?}\nfailures: {failures:#?}");
    assert_eq!((post.title.as_str(), post.tags), ("HELLO!", vec!["checked".to_owned()]));
    let snooping = "snoop.lua:1: attempt to index a nil value (global 'io')";
    assert_eq!(failures, ["out of fuel", "not enough memory", snooping]);
    Ok(())
}
