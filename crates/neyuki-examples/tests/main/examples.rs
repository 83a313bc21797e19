//! Each example checks its own results.

macro_rules! examples {
    ($($name:ident $path:literal,)*) => {$(
        #[path = $path]
        mod $name;

        #[test]
        fn $name() -> neyuki_vm::prelude::Result<()> {
            $name::main()
        }
    )*};
}

examples! {
    async_host "../../examples/async_host.rs",
    plugin_host "../../examples/plugin_host.rs",
    game_loop "../../../neyuki-vm/examples/game_loop.rs",
    configuration "../../../neyuki-stdlib/examples/configuration.rs",
}
