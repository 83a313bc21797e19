use super::userdata::Counter;
use super::*;

#[test]
fn definitions_declare_the_globals_and_types_of_the_host() -> Result<()> {
    let vm = plain(Dialect::Neyuki);
    let tax = vm.create_function(|_, (cents, _): (i64, Option<f64>)| Ok(cents))?;
    let split = vm.create_function(|_, words: Variadic<String>| Ok((vec![true], words)))?;
    let globals = vm.globals();
    globals.set("tax", tax.document("The tax on a sale.", &["cents", "rate"])?)?;
    globals.set("text", vm.create_table_from([("split", split)])?)?;
    globals.set("counter", Counter::default())?;
    globals.set("limit", 3)?;
    globals.set("not a name", 3)?;
    let definitions = vm.definitions()?;
    assert_eq!(definitions, include_str!("definitions.nyk"));
    vm.load(definitions).into_program().map(drop)
}
