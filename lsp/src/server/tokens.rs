//! The protocol's names for our colours.

use tower_lsp::lsp_types::{SemanticTokenType, SemanticTokensLegend};

use crate::features::Colour;

/// Only the protocol's standard types are used, since every theme has a colour for those.
const TYPES: [(Colour, &str); 10] = [
    (Colour::Comment, "comment"),
    (Colour::Quoted, "string"),
    (Colour::Keyword, "keyword"),
    (Colour::Label, "property"),
    (Colour::Name, "variable"),
    (Colour::Function, "function"),
    (Colour::Number, "number"),
    (Colour::Die, "type"),
    (Colour::Modifier, "macro"),
    (Colour::Operator, "operator"),
];

pub(super) fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TYPES.map(|(_, name)| SemanticTokenType::new(name)).into(),
        token_modifiers: Vec::new(),
    }
}

/// A token's type is an index into the legend.
pub(super) fn type_of(colour: Colour) -> u32 {
    let index = TYPES.iter().position(|&(listed, _)| listed == colour);
    index.expect("every colour is listed") as u32
}
