//! The deck and the names of openings.

use std::collections::HashSet;

use crownhead_core::{Opening, Position, Variant};

fn english(text: &str) -> Result<Position, String> {
    Position::parse(Variant::English, text).map_err(|error| error.to_string())
}

fn name_of(text: &str) -> Option<String> {
    let (_, history) = Position::parse_with_history(Variant::English, text).unwrap();
    let name = history.opening;
    name.map(|name| name.to_string())
}

#[test]
fn each_opening_is_found_by_its_moves_its_number_and_its_name_in_any_case() {
    assert!(Opening::deck().map(|it| it.number.unwrap()).eq(1..=174));
    assert_eq!(Opening::deck().filter(|it| it.is_barred).count(), 18);
    let positions: HashSet<_> = Opening::all().iter().map(|it| it.position).collect();
    assert_eq!(positions.len(), Opening::all().len());
    for opening in Opening::all() {
        assert_eq!(Opening::at(&english(opening.moves).unwrap()), Some(opening));
        assert_eq!(name_of(opening.moves), name_of(&opening.position.fen()));
        if let Some(number) = opening.number {
            assert_eq!(Opening::named(&number.to_string()), Ok(vec![opening]));
            assert_eq!(english(&format!("Opening {number}")), Ok(opening.position));
        }
        for name in opening
            .name
            .iter()
            .flat_map(|it| [it.to_uppercase(), it.to_lowercase()])
        {
            assert!(Opening::named(&name).unwrap().contains(&opening), "{name}");
            assert!(name.eq_ignore_ascii_case("octopus") || english(&name) == Ok(opening.position));
        }
    }
}

#[test]
fn a_name_is_read_as_people_write_it_and_may_have_moves_behind_it() {
    let fourteenth = english("11-15 23-19 8-11 22-17 4-8");
    assert_eq!(english("the Old 14th"), fourteenth);
    assert_eq!(english("will-o’-the-wisp"), english("11-15 23-19 9-13"));
    assert_eq!(english("Laird & Lady"), english("laird and lady"));
    assert_eq!(
        english("Single Corner, 2. 15x22"),
        english("11-15 22-18 15x22")
    );
    assert!(
        english("Old Forteenth")
            .unwrap_err()
            .contains("names are Old Fourteenth")
    );
    assert!(
        english("Octopus")
            .unwrap_err()
            .contains(r#""opening 86" or "opening 133""#)
    );
    assert!(english("opening 175").unwrap_err().contains("1 to 174"));
    assert!(english("zzz").unwrap_err().contains("is not a position"));
    assert!(Position::parse(Variant::Pool, "Kelso").is_err());
}

#[test]
fn a_game_is_named_by_its_positions_in_any_order_of_moves() {
    let fourteenth = name_of("11-15 22-17 8-11 23-19 4-8 17-13 15-18");
    assert_eq!(fourteenth.unwrap(), "Old Fourteenth (opening 116)");
    assert_eq!(
        name_of("11-15 21-17 15-19 24x15").unwrap(),
        "Switcher (opening 115)"
    );
    assert_eq!(name_of("10-14 22-18 9-13").unwrap(), "Inferno (opening 6)");
    assert_eq!(
        name_of("11-16 21-17 10-14").unwrap(),
        "Shark (opening 137, barred)"
    );
    assert_eq!([name_of("start"), name_of("W:WK6,K9:BK15")], [None, None]);
}
