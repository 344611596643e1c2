use crownhead_core::{Position, Value, Variant};
use crownhead_pdn::{GameTree, MAX_NESTING, TreeError};

use crate::one;

fn tree(text: &str) -> GameTree {
    GameTree::read(&one(text), Variant::English).unwrap()
}

/// The written record on one line, once it has been found to read back as itself.
fn written(tree: &GameTree) -> String {
    let text = tree.record().unwrap().to_string();
    let again = GameTree::read(&one(&text), Variant::English).unwrap();
    assert_eq!(again.record().unwrap().to_string(), text);
    assert!(again.main_line().eq(tree.main_line()) && again.result == tree.result);
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn add(tree: &mut GameTree, parent: usize, text: &str) -> usize {
    let played = tree.nodes()[parent].position.parse_move(text).unwrap();
    tree.add(parent, played).unwrap();
    tree.nodes().len() - 1
}

#[test]
fn a_record_in_standard_form_is_written_back_as_it_was() {
    for text in [
        "[Black \"A\"] [Odd \"x\"] [Result \"1-0\"] [GameType \"21\"] {first} 1. 11-15! $14 {good} {very} \
         23-19?? ({or} 1... 22-18(!?) 2. 15x22 25x18 (2... 26x17 {rare})) (1... 24-20) 2. 8-11 *",
        "[GameType \"21\"] 1. 11-15 (1. 11-15 24-20) 23-19 *",
        "[GameType \"21\"] [FEN \"W:WK19,K23:B12,K28\"] 41... 23-27 42. 28-32 *",
        "[GameType \"21\"] [FEN \"W:WK19,K23:B12,K28\"] [Result \"0-1\"] (1... 23-27) (1... 23-18) *",
        "[GameType \"25\"] [Result \"1-0 (time)\"] 1. c3-d4 f6-e5 2. d4:f6 *",
        "[GameType \"20\"] [Result \"3-7\"] 1. 32-28 *",
        "[GameType \"23,W,8,8,A0,0\"] [Result \"1-0\"] 1. c3-d4 b6-a5 *",
    ] {
        assert_eq!(written(&tree(text)), text);
    }
}

#[test]
fn the_result_is_kept_for_white_whoever_moves_first() {
    let mut game = tree("1. 11-15 1-0");
    assert_eq!(game.result, Some(Value::Loss));
    game.result = Some(Value::Win);
    assert!(written(&game).contains("[Result \"0-1\"]"));
    game.result = None;
    assert!(written(&game).contains("[Result \"*\"]"));
    let mut game = GameTree::new(Position::start(Variant::International));
    game.result = Some(Value::Win);
    assert!(written(&game).contains("[Result \"2-0\"]"));
}

#[test]
fn tags_that_disagree_with_the_tree_are_replaced() {
    let mut game = tree("1. 11-15 *");
    let tags = [("GameType", "20"), ("FEN", "W:W32:B1")];
    game.tags = tags.map(|(name, value)| (name.into(), value.into())).into();
    let start = Position::start(Variant::English);
    assert_eq!(
        written(&game),
        format!("[FEN \"{start}\"] [GameType \"21\"] 1. 11-15 *")
    );
}

#[test]
fn moves_behind_a_result_stay_out_of_the_game() {
    let mut game = tree("1. 11-15 23-19 0-1");
    let next = add(&mut game, 2, "8-11");
    add(&mut game, next, "22-17");
    add(&mut game, 2, "9-14");
    assert_eq!(game.main_line().count(), 2);
    assert!(written(&game).ends_with("1. 11-15 23-19 (1... 23-19 2. 8-11 (2. 9-14) 22-17) *"));
    assert!(written(&tree("1. 11-15 (23-19 8-11) *")).ends_with("(1. 11-15 23-19 2. 8-11) *"));
}

#[test]
fn what_cannot_be_played_of_a_variation_becomes_a_comment() {
    let text = written(&tree(
        "1. 11-15 23-19 (22-18 {a} 15-19 {b} 25-22) (1-5) 2. 8-11 *",
    ));
    assert!(text.contains("23-19 {Cannot be played: 1-5}"), "{text}");
    assert!(
        text.contains("22-18 {a} {Cannot be played: 2. 15-19 (b) 25-22}"),
        "{text}"
    );
    let jump = one("1. 11-15 /FEN \"W:W32:B1\"/ 32-28 *");
    let fault = GameTree::read(&jump, Variant::English).unwrap_err();
    assert!(fault.to_string().contains("another position"));
}

#[test]
fn a_tree_refuses_what_could_not_be_read_back() {
    let mut game = tree("1. 11-15 *");
    let first = game.nodes()[1].origin.unwrap().1;
    assert_eq!(game.add(1, first).err(), Some(TreeError::Illegal(1)));
    assert_eq!(game.add(9, first).err(), Some(TreeError::Illegal(9)));
    game.add(0, first).unwrap().mark = "} 1-0".to_owned();
    assert!(matches!(game.record(), Err(TreeError::Mark(_))));

    let (mut game, mut node) = (tree("[FEN \"W:WK32:BK1\"] *"), 0);
    let shuffle = ["32-28", "1-5", "28-32", "5-1"].into_iter().cycle();
    for (depth, text) in shuffle.take(MAX_NESTING + 1).enumerate() {
        assert!(game.record().is_ok(), "at depth {depth}");
        add(&mut game, node, text);
        node = add(&mut game, node, text);
    }
    assert_eq!(game.record(), Err(TreeError::TooDeep));
}
