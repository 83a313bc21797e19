//! Reads a configuration that is written as a script, with no way to reach the system.

use neyuki_vm::prelude::*;

const CONFIGURATION: &str = r#"
    local hosts = {}
    for index = 1, 3 do
        table.insert(hosts, string.format("web-%02d", index))
    end
    return { hosts = hosts, has_files = io ~= nil }
"#;

/// Reads the settings and prints them.
pub fn main() -> Result<()> {
    let vm = Vm::builder().library(neyuki_stdlib::pure()).fuel(100_000).build()?;
    let settings: Table = vm.load(CONFIGURATION).set_name("settings.lua").eval()?;
    let hosts: Vec<String> = settings.get("hosts")?;

    println!("{hosts:?}");
    assert_eq!(hosts, ["web-01", "web-02", "web-03"]);
    assert!(!settings.get::<bool>("has_files")?);
    Ok(())
}
