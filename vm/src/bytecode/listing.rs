//! Operands as text, for the listings of the IR, the bytecode and the batch plan.

use std::fmt;

use crate::arithmetic::{Binary, Unary};
use crate::rules::*;
use crate::word::to_real;

/// How an operand reads in a listing.
pub(crate) trait Listed {
    fn listed(&self) -> String;
}

macro_rules! listed {
    ($($type:ty => |$this:ident| $text:expr;)+) => {$(
        impl Listed for $type {
            fn listed(&self) -> String {
                let $this = self;
                $text
            }
        }
    )+};
}

listed! {
    u32 => |number| number.to_string();
    i64 => |number| number.to_string();
    Local => |local| format!("${}", local.0);
    Option<Local> => |local| suffix("", *local);
    Shelf => |shelf| format!("%{}", shelf.0);
    Sides => |sides| format!("d{}", sides.0);
    Cap => |cap| format!("cap {}", cap.0);
    End => |end| snake_case(end);
    Entries => |entries| snake_case(entries);
    Unary => |op| snake_case(op);
    Binary => |op| match op {
        Binary::Compare(compare) => snake_case(compare),
        _ => snake_case(op),
    };
    Arg => |arg| match arg {
        Arg::Integer(integer) => integer.to_string(),
        Arg::Real(word) => format!("{:?}", to_real(*word)),
        Arg::Local(local) => local.listed(),
    };
    Die => |die| match die {
        Die::Numbered(sides) => format!("d{}", sides.listed()),
        Die::Listed(faces) => format!("d{{{}}}", faces.listed()),
        Die::Ranged(faces) => format!("d{{{}}}", faces.runs().listed()),
        Die::Weighted(weights) => snake_case(weights),
    };
    FaceRun => |run| format!(
        "{}{}{}",
        run.first,
        suffix("..", (run.last != run.first).then_some(run.last)),
        suffix(":", (run.copies != 1).then_some(run.copies)),
    );
    Test => |test| format!("{}{}", test.compare.symbol(), test.against.listed());
    Redraw => |redraw| format!("{} cap {}", redraw.test.listed(), redraw.cap.listed());
    Explode => |explode| format!(
        "{}{}{}{}",
        explode.redraw.listed(),
        if explode.compound { " compound" } else { "" },
        if explode.penetrate { " penetrate" } else { "" },
        suffix(" reroll ", explode.reroll),
    );
    Select => |select| format!(
        "{} {} {}{}{}",
        if select.keep { "keep" } else { "drop" },
        select.end.listed(),
        select.count.listed(),
        if select.ranking.among == Among::Kept { " of_kept" } else { "" },
        if select.ranking.ties == Ties::EarlierStays { " spare_earlier" } else { "" },
    );
    Target => |target| target.success.listed() + &suffix(" failure ", target.failure);
    Selector => |selector| match selector {
        Selector::Value(test) => test.listed(),
        Selector::Rank(end, count) => format!("{} {}", end.listed(), count.listed()),
    };
    Act => |act| match act {
        Act::Reroll(cap) => format!("reroll {}", cap.listed()),
        Act::Explode(cap) => format!("explode {}", cap.listed()),
        Act::Keep | Act::Drop | Act::AddOne => snake_case(act),
    };
    Quota => |quota| format!(
        "{} {} {}",
        quota.draws.listed(),
        if quota.adds_dice { "explode" } else { "reroll" },
        quota.redraw.listed(),
    );
    Query => |query| match query {
        Query::CountWhere(test) => format!("count {}", test.listed()),
        Query::Best(end, count) => format!("{} {}", end.listed(), count.listed()),
        Query::Nth(rank) => format!("nth {}", rank.listed()),
        Query::Sets(size) => format!("sets {}", size.listed()),
        Query::Total | Query::Sum | Query::Count => snake_case(query),
        Query::SetSize | Query::SetValue | Query::Straight => snake_case(query),
    };
    Modifier => |modifier| {
        let operands = match modifier {
            Modifier::Widen => return modifier.mnemonic().into(),
            Modifier::Min(bound) | Modifier::Max(bound) => bound.listed(),
            Modifier::Explode(rule) => rule.listed(),
            Modifier::Implode(rule) | Modifier::Reroll(rule) | Modifier::Unique(rule) => rule.listed(),
            Modifier::Select(rule) => rule.listed(),
            Modifier::Target(rule) => rule.listed(),
            Modifier::Critical(end, test) => format!("{} {}", end.listed(), test.listed()),
            Modifier::Sort(first) => first.listed(),
            Modifier::Adjust(op, by) => format!("{} {}", op.listed(), by.listed()),
            Modifier::Pick(selector) => selector.listed(),
            Modifier::Act(act) => act.listed(),
            Modifier::Quota(rule) => rule.listed(),
        };
        format!("{} {operands}", modifier.mnemonic())
    };
}

impl Modifier {
    pub fn mnemonic(&self) -> &'static str {
        match self {
            Self::Widen => "widen",
            Self::Min(_) => "min",
            Self::Max(_) => "max",
            Self::Explode(_) => "explode",
            Self::Implode(_) => "implode",
            Self::Reroll(_) => "reroll",
            Self::Unique(_) => "unique",
            Self::Select(_) => "select",
            Self::Target(_) => "target",
            Self::Critical(..) => "critical",
            Self::Sort(_) => "sort",
            Self::Adjust(..) => "adjust",
            Self::Pick(_) => "pick",
            Self::Act(_) => "act",
            Self::Quota(_) => "quota",
        }
    }
}

impl<T: Listed> Listed for [T] {
    fn listed(&self) -> String {
        self.iter().map(T::listed).collect::<Vec<_>>().join(",")
    }
}

fn suffix(lead: &str, operand: Option<impl Listed>) -> String {
    operand.map(|operand| format!("{lead}{}", operand.listed())).unwrap_or_default()
}

fn snake_case(variant: &impl fmt::Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
