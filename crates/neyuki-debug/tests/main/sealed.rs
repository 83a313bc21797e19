//! A sealed chunk's functions look native to every debug function.

use neyuki_vm::introspect::Introspect;
use neyuki_vm::{Chunk, Dialect, Vm};

/// Calls its argument, directly or by way of `pcall`.
const VAULT: &str = "local secret = 'hidden'
    return function(visitor, is_protected)
        local copy = secret
        local function unused() end
        if is_protected then return select(2, pcall(visitor, copy:len())) end
        return (visitor())
    end";

/// Runs `source` in each of `dialects`, with the sealed function as `vault`.
fn check(dialects: &[Dialect], source: &str) {
    let source = format!(
        "local vault = ...
        local function raises(text, f, ...)
            local _, message = pcall(f, ...)
            assert(string.find(tostring(message), text, 1, true), message)
        end
        {source}"
    );
    for &dialect in dialects {
        let vm = crate::new_vm();
        load_vault(&vm, dialect);
        let outcome = vm.run(
            |cx| {
                let main = cx.inspect().load(source.as_bytes(), "=visitor", dialect).unwrap();
                Ok(cx.call(main, &[cx.registry().get_field(cx, "vault")]))
            },
            |_, _| (),
        );
        outcome.unwrap_or_else(|error| panic!("{dialect:?}: {error}"));
    }
}

fn load_vault(vm: &Vm, dialect: Dialect) {
    let program = neyuki_compiler::compile(VAULT.as_bytes(), "@vault", dialect).unwrap();
    let loaded = vm.run(
        |cx| Ok(cx.call(cx.load_chunk(Chunk { program, is_sealed: true })?, &[])),
        |cx, results| cx.registry().set_field(cx, "vault", results[0]).is_ok(),
    );
    assert!(loaded.unwrap());
}

const BOTH: &[Dialect] = &[Dialect::Neyuki, Dialect::Lua];

#[test]
fn reflection_refuses_a_sealed_function() {
    check(
        BOTH,
        "for _, f in ipairs({ getconstant, getconstants, setconstant, getproto, getprotos, getupvalues, setupvalue }) do
            raises('Lua function expected', f, vault, 1, true)
        end
        raises('Lua Function expected', getupvalue, vault, 1)
        local info = getinfo(vault)
        assert(info.what == 'C' and info.name == '' and info.linedefined == -1 and info.nups == 0)
        assert(info.sizep == nil and info.source == '[C]')",
    );
}

#[test]
fn a_sealed_frame_is_a_level_that_shows_nothing() {
    check(
        BOTH,
        "vault(function()
            assert(isvalidlevel(2))
            raises('invalid level', function() local _ = getinfo(5) end)
            raises('Lua function expected', function() local _ = getstack(5) end)
            raises('Lua function expected', function() setstack(5, 1, 0) end)
            raises('Lua function expected', function() local _ = getconstants(5) end)
            assert(debug.getlocal(2, 1) == nil and debug.setlocal(2, 1, 0) == nil)
            assert(debug.getinfo(2).currentline == -1 and debug.getinfo(2).func == vault)
            assert(not string.find(debug.traceback(), 'vault:', 1, true))
        end)",
    );
}

#[test]
fn the_debug_table_sees_no_variables() {
    check(
        BOTH,
        "assert(debug.getupvalue(vault, 1) == nil and debug.setupvalue(vault, 1, 0) == nil)
        assert(debug.upvalueid(vault, 1) == nil and debug.getlocal(vault, 1) == nil)
        local function thief() return vault end
        raises('invalid upvalue index', debug.upvaluejoin, thief, 1, vault, 1)
        raises('invalid upvalue index', debug.upvaluejoin, vault, 1, thief, 1)",
    );
}

#[test]
fn lua_learns_no_names_or_lines() {
    check(
        &[Dialect::Lua],
        "assert(vault(function() return debug.getinfo(1, 'n').name end) == nil)
        assert(vault(function() return (debug.getlocal(2, 1)) end, true) == nil)
        assert(debug.getinfo(vault, 'L').activelines == nil and debug.getinfo(vault).what == 'C')",
    );
}

#[test]
fn hooks_do_not_fire_in_sealed_code() {
    check(
        BOTH,
        "local seen = {}
        local function visitor() end
        debug.sethook(function() seen[debug.getinfo(2).func] = true end, 'crl', 1)
        vault(visitor, true)
        debug.sethook()
        assert(seen[visitor] and not (seen[vault] or seen[pcall] or seen[select] or seen[string.len]))",
    );
}
