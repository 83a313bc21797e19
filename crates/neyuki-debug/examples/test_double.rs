//! A test double: a module's private dependency and a number in its code are replaced from outside,
//! without a change to the module.

use neyuki_vm::prelude::*;

const MODULE: &str = r#"
    local function send(_message: any): any error("no network in tests") end

    return function(message: any): any
        for _ = 1, 100 do
            if send(message) then return true end
        end
        return false
    end
"#;

const TEST: &str = r#"
    local deliver = ...
    local sent = {}
    setupvalue(deliver, 1, function(message: any) table.insert(sent, message) end)
    setconstant(deliver, table.find(getconstants(deliver), 100), 3)

    assert(deliver("hello") == false)
    return #sent
"#;

fn main() -> Result<()> {
    let vm = Vm::builder()
        .library(neyuki_stdlib::pure())
        .library(neyuki_debug::library(neyuki_debug::Options::default()))
        .build()?;
    let deliver: Function = vm.load(MODULE).set_name("deliver.nyk").call(())?;
    let attempts: i64 = vm.load(TEST).set_name("test.nyk").call(deliver)?;
    assert_eq!(attempts, 3);
    println!("gave up after {attempts} attempts");
    Ok(())
}
