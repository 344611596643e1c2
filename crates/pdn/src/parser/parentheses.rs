//! Parentheses hold a variation, or prose.

use super::push_item;
use crate::lexer::{Lexer, Token};
use crate::{Cause, Item, MAX_NESTING, WrittenMove, prose};

/// Reads on from `(`: a variation if it holds nothing but PDN and mistyped moves, and otherwise a
/// comment.
pub(super) fn read(lexer: &mut Lexer<'_>, depth: usize) -> Result<Item, Cause> {
    if depth > MAX_NESTING {
        return Err(Cause::TooDeep);
    }
    let start = lexer.rest;
    let mut items = Vec::new();
    loop {
        lexer.skip_space();
        let before = *lexer;
        match lexer.next_token() {
            Token::Close if items.iter().any(Item::is_play) => return Ok(Item::Variation(items)),
            Token::Close => break,
            Token::Open => items.push(read(lexer, depth + 1)?),
            Token::Terminator(score) => {
                items.extend(score.map(|score| Item::Comment(score.to_string())));
            }
            Token::Points(text) => items.push(Item::Comment(text.to_owned())),
            Token::End | Token::Tag(..) => return Err(Cause::UnclosedVariation),
            Token::Damaged(_, cause) => return Err(cause),
            Token::Word(",") => {}
            Token::Word(word) if prose::looks_like_a_move(word, items.is_empty()) => {
                let written = WrittenMove::new(word.to_owned(), "", before.line);
                items.push(Item::Move(written));
            }
            Token::Word(_) => {
                *lexer = before;
                if !lexer.take_until_close() {
                    return Err(Cause::UnclosedVariation);
                }
                break;
            }
            token => push_item(&mut items, token, before.line),
        }
    }
    let prose = &start[..start.len() - lexer.rest.len() - 1];
    Ok(Item::Comment(prose.trim().to_owned()))
}
