use neyuki_tools::Snapshot;
use neyuki_vm::introspect::{Introspect, Query};

use super::*;

const CACHE: &str = "local cache = { users = {} }
    for i = 1, 3 do cache.users[i] = { name = string.rep('user' .. i, 100000) } end
    ";

fn at_end(file: &str, source: &str) -> Snapshot {
    let vm = new_vm();
    vm.set_fuel(Some(5_000_000));
    Snapshot::at_end_of(&vm, || run(&vm, file, source)).1
}

#[test]
fn locals_are_there_however_the_program_ends() {
    for file in FILES {
        for ending in ["", "return 1", "error('late')", "while true do end"] {
            let snapshot = at_end(file, &format!("{CACHE}{ending}"));
            assert_has(&snapshot.summary(), &["1.4 MiB", "stack > cache.users: table"]);
            assert_has(&snapshot.search("user2"), &["stack > cache.users[2].name: \"user2user2"]);
        }
    }
}

#[test]
fn paths_lead_through_upvalues_metatables_and_coroutines() {
    let source = "local secret = setmetatable({}, { __index = { [\"a b\"] = setmetatable({}, { __name = 'Gem' }) } })
        worker = coroutine.create(function(get) coroutine.yield() end)
        coroutine.resume(worker, function() return secret end)";
    let vm = new_vm();
    run(&vm, "game.lua", source).unwrap();
    let path = "globals.worker > get > secret > metatable.__index[\"a b\"]: Gem";
    assert_has(&Snapshot::take(&vm).search("Gem"), &[path]);
}

#[test]
fn a_weak_table_holds_nothing() {
    let source = "weak = setmetatable({}, { __mode = 'v' })
        deep = { er = { still = setmetatable({}, { __name = 'Kept' }) } }
        weak[1], weak[2] = deep.er.still, setmetatable({}, { __name = 'Lost' })";
    let vm = new_vm();
    run(&vm, "game.lua", source).unwrap();
    let snapshot = Snapshot::take(&vm);
    assert_has(&snapshot.search("Kept"), &["globals.deep.er.still: Kept"]);
    assert!(!snapshot.search("Lost").contains(": Lost"));
}

#[test]
fn the_host_holds_what_no_script_reaches() {
    let vm = new_vm();
    let chunk = vm.load("local ring = { 'needle' .. 1 } ring.next = ring return ring");
    let _ring: Table = chunk.eval().unwrap();
    let snapshot = Snapshot::take(&vm);
    assert_has(&snapshot.search("needle1"), &["host > value[1]"]);
    let registry = vm.enter(|cx| cx.inspect().identity(cx.inspect().find(Query::Registry)[0]));
    assert_eq!(snapshot.path_to(registry.unwrap()).as_deref(), Some("registry"));
}

#[test]
fn a_long_list_overflows_nothing() {
    let source =
        "local list = { last = 'needle' .. 1 } for i = 1, 100000 do list = { next = list } end";
    assert_has(&at_end("game.lua", source).search("needle1"), &["… 99991 more …"]);
}

#[test]
fn chrome_gets_the_same_graph() {
    let file = at_end("game.lua", &format!("{CACHE} cache['\"\\n'] = cache")).chrome();
    let file: serde_json::Value = serde_json::from_str(&file).unwrap();
    let numbers = |key: &str| serde_json::from_value::<Vec<usize>>(file[key].clone()).unwrap();
    let (nodes, edges) = (numbers("nodes"), numbers("edges"));
    let has_location_fields = file["snapshot"]["meta"].get("location_fields").is_some();
    assert_eq!(has_location_fields, file.get("locations").is_some());
    assert_eq!(file["snapshot"]["node_count"], nodes.len() / 6);
    assert_eq!(nodes.chunks(6).map(|node| node[4]).sum::<usize>(), edges.len() / 3);

    let is_name = |edge: &&[usize]| edge[0] == 2 && file["strings"][edge[1]] == "name";
    let sizes: Vec<_> =
        edges.chunks(3).filter(is_name).map(|edge| nodes[edge[2] + 3] / 1000).collect();
    assert_eq!(sizes, [500; 3]);
}
