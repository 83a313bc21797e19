use mlua::{Function, Lua, LuaSerdeExt, Result, UserData, UserDataMethods};

pub const NAME: &str = if cfg!(feature = "luajit") {
    "mlua-luajit"
} else if cfg!(feature = "luau") {
    "mlua-luau"
} else {
    "mlua-lua54"
};

crate::workloads!(Lua::new());
