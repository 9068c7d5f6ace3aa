//! Plots, read back from their SVG as a person would read them: against the ticks of their axes.

use roxmltree::{Document, Node};

use crate::*;

const BLUE: &str = "#0072B2";

fn plot(args: &str) -> String {
    let folder = Folder::new();
    folder.write("attack.dice", ATTACK).run(&format!("{args} --plot a.svg")).ok();
    String::from_utf8(folder.read("a.svg")).unwrap()
}

fn number(node: Node, name: &str) -> f64 {
    node.attribute(name).unwrap().parse().unwrap()
}

/// A plot with one panel.
struct Picture<'a>(Document<'a>);

impl<'a> Picture<'a> {
    fn new(svg: &'a str) -> Self {
        Self(Document::parse(svg).unwrap())
    }

    fn all(&self, tag: &'static str) -> impl Iterator<Item = Node<'_, 'a>> {
        self.0.descendants().filter(move |node| node.has_tag_name(tag))
    }

    fn texts(&self) -> Vec<&str> {
        self.all("text").map(|text| text.text().unwrap().trim()).collect()
    }

    /// A place on the page as the values of the two axes. A percentage is read as its number.
    fn read(&self, (x, y): (f64, f64)) -> (f64, f64) {
        let along = |anchor, coordinate, at: f64| {
            let is_tick = |text: &Node| {
                let follower = text.next_sibling_element();
                text.attribute("text-anchor") == Some(anchor)
                    && follower.is_some_and(|mark| mark.has_tag_name("polyline"))
            };
            let value = |text: Node| text.text()?.trim().trim_end_matches('%').parse::<f64>().ok();
            let ticks = self.all("text").filter(is_tick);
            let ticks: Vec<_> =
                ticks.filter_map(|text| Some((number(text, coordinate), value(text)?))).collect();
            let (Some(first), Some(last)) = (ticks.first(), ticks.last()) else { return f64::NAN };
            ((first.1 + (at - first.0) / (last.0 - first.0) * (last.1 - first.1)) * 10.0).round()
                / 10.0
        };
        (along("middle", "x", x), along("end", "y", y))
    }

    fn points(&self, shape: Node) -> Vec<(f64, f64)> {
        let pairs = shape
            .attribute("points")
            .unwrap()
            .split_whitespace()
            .map(|pair| pair.split_once(',').unwrap());
        pairs.map(|(x, y)| self.read((x.parse().unwrap(), y.parse().unwrap()))).collect()
    }

    /// The last line of this colour. The first may be in the legend.
    fn curve(&self, colour: &str) -> Vec<(f64, f64)> {
        self.points(
            self.all("polyline")
                .filter(|line| line.attribute("stroke") == Some(colour))
                .last()
                .unwrap(),
        )
    }

    /// Each bar, read at this share of its width along its top.
    fn bars(&self, share: f64) -> Vec<(f64, f64)> {
        let bars = self.all("rect").filter(|bar| bar.attribute("fill") == Some(BLUE));
        bars.map(|bar| {
            self.read((number(bar, "x") + share * number(bar, "width"), number(bar, "y")))
        })
        .collect()
    }
}

const GAPPED: &str = "d{0:2,3,4}";

#[test]
fn a_bar_stands_only_on_a_value_that_can_happen() {
    let svg = plot(&format!("odds {GAPPED}"));
    assert_eq!(Picture::new(&svg).bars(0.5), [(0.0, 50.0), (3.0, 25.0), (4.0, 25.0)]);

    let svg = plot("odds -f attack.dice --only damage");
    let values: Vec<_> = Picture::new(&svg).bars(0.5).iter().map(|bar| bar.0 as i32).collect();
    assert_eq!(values, [0].into_iter().chain(5..=20).collect::<Vec<_>>());
}

#[test]
fn many_values_are_added_up_in_ranges_that_the_axis_names() {
    let svg = plot("odds 7*d1000");
    let picture = Picture::new(&svg);
    assert!(picture.texts().contains(&"chance in each range of 70"));
    assert_eq!(picture.bars(0.5).iter().map(|bar| bar.1).collect::<Vec<_>>(), [1.0; 100]);
}

#[test]
fn booleans_and_texts_are_bars() {
    let lengths =
        |call| Picture::new(&plot(call)).bars(1.0).iter().map(|bar| bar.0).collect::<Vec<_>>();
    assert_eq!(lengths("odds d4~>~1"), [75.0, 25.0]);
    assert_eq!(lengths("odds d4~>~2;d5~>~4"), [50.0, 20.0]);
    assert_eq!(lengths("odds table(d10,1:\"a\",<5:\"b\",else:\"c\")"), [10.0, 30.0, 60.0]);
}

#[test]
fn an_overlaid_curve_drops_to_zero_at_impossible_values() {
    let svg = plot(&format!("odds {GAPPED};2*d2"));
    let picture = Picture::new(&svg);
    let gapped = [(-1., 0.), (0., 50.), (1., 0.), (2., 0.), (3., 25.), (4., 25.), (5., 0.)];
    assert_eq!(picture.curve(BLUE), gapped);
    assert_eq!(picture.curve("#D55E00"), [(1., 0.), (2., 50.), (3., 0.), (4., 50.), (5., 0.)]);
}

#[test]
fn at_least_and_at_most_are_level_across_a_gap() {
    let curve = |view| Picture::new(&plot(&format!("odds {GAPPED} --view {view}"))).curve(BLUE);
    assert_eq!(curve("at-least"), [(0., 100.), (1., 50.), (2., 50.), (3., 50.), (4., 25.)]);
    assert_eq!(curve("at-most"), [(0., 50.), (1., 50.), (2., 50.), (3., 75.), (4., 100.)]);
}

#[test]
fn a_swept_mean_lies_in_bands_of_percentiles() {
    let svg = plot("odds d20+@n --set n=10,0");
    let picture = Picture::new(&svg);
    assert_eq!(picture.curve(BLUE), [(0., 10.5), (10., 20.5)]);
    let bands: Vec<_> = picture.all("polygon").map(|band| picture.points(band)).collect();
    assert_eq!(
        bands,
        [
            [(0., 1.), (10., 11.), (10., 29.), (0., 19.)],
            [(0., 5.), (10., 15.), (10., 25.), (0., 15.)]
        ]
    );
}

#[test]
fn two_sweeps_make_a_heat_map() {
    let svg = plot("odds d20+@a~>=~@b --set a=0,1 --set b=10,20");
    let picture = Picture::new(&svg);
    let cell = |label| {
        let text = picture.all("text").find(|text| text.text().unwrap().trim() == label).unwrap();
        (
            picture.read((number(text, "x"), number(text, "y"))),
            text.prev_sibling_element().unwrap().attribute("fill").unwrap(),
        )
    };
    // The least is the darkest colour, and the most is the lightest.
    assert_eq!((cell("5.0%"), cell("60.0%")), (((0., 20.), "#440154"), ((1., 10.), "#FEE825")));
    assert_eq!((cell("55.0%").0, cell("10.0%").0), ((0., 10.), (1., 20.)));
}

#[test]
fn the_legend_is_above_the_axes() {
    let svg = plot(&format!(
        "odds {}",
        (1..=12).map(|count| format!("{count}d6")).collect::<Vec<_>>().join(";")
    ));
    let picture = Picture::new(&svg);
    let top = picture.all("line").map(|grid| number(grid, "y1")).fold(f64::MAX, f64::min);
    let keys = picture.all("text").filter(|text| text.text().unwrap().contains("(mean "));
    let bottoms: Vec<_> = keys.map(|key| number(key, "y") + number(key, "font-size")).collect();
    assert!(bottoms.len() == 12 && bottoms.iter().all(|&bottom| bottom < top));
}

#[test]
fn a_plot_has_a_title_and_users_text_stays_text() {
    let title = |call| {
        let svg = plot(call);
        let picture = Picture::new(&svg);
        assert_eq!(picture.all("title").next().unwrap().text(), Some(picture.texts()[0]));
        picture.texts()[0].to_owned()
    };
    assert_eq!(title("sim -n 100 -f attack.dice --set ac=10..20"), "attack: hit and damage by ac");
    assert_eq!(title("odds 2d6;1d12[<script>&\u{1}]"), "2d6 and 1d12[<script>&␁]");
    assert_eq!(title("odds d6 --title -1~</title>&\u{1b}\u{ffff}"), "-1 </title>&␛\u{fffd}");
    dice("odds d6 --title Alone").fails(2, "--plot");
}

#[test]
fn odd_results_are_drawn_in_every_view() {
    let calls = [
        "odds 10^18+d2;-9*10^18*(d2-1);9*10^18*(d2-1)+0.5",
        "odds d6^d6;d20/d20;0",
        "sim -n 1 0;true;\"\"",
        "sim -n 9 given~d2~>~@n;d6;d2~>~1;\"a\" --set n=2,3",
        "sim -n 9 given~d2~>~@n;d6+@m --set n=0,2 --set m=1,1",
        "odds @n;d2~>~2 --set n=-9223372036854775807,9223372036854775807",
        "odds 30d6~==~180+0*@n --set n=1,2",
    ];
    for call in calls {
        for view in ["exactly", "at-least", "at-most", "summary"] {
            let svg = plot(&format!("{call} --view {view}"));
            let is_wrong = |text: &&str| text.contains("NaN") || text.contains("inf");
            assert!(
                !Picture::new(&svg).texts().iter().any(is_wrong) && svg.len() < 100_000,
                "{call}"
            );
        }
    }
}

#[test]
fn merged_shards_are_drawn_and_a_failure_leaves_the_old_file() {
    let folder = Folder::new();
    folder.write("1.json", folder.run("sim -n 99 --seed 1 --shard 1/1 --format json d6").ok());
    folder.run("merge 1.json --plot a.svg").ok();
    let drawn = folder.read("a.svg");
    assert_eq!(drawn, plot("sim -n 99 --seed 1 d6").into_bytes());

    folder.run("odds 1/(d2-1) --plot a.svg").fails(1, "can fail");
    assert_eq!((folder.read("a.svg"), folder.names().len()), (drawn, 2));
}

#[test]
fn bars_neither_hide_each_other_nor_leave_their_values() {
    let bars = |call| Picture::new(&plot(call)).bars(0.5);
    let crowded = bars("odds if~d20~==~20~then~1000~else~d6");
    assert!(matches!(crowded[..], [(3.0..4.0, 95.0), (999.5..1000.5, 5.0)]), "{crowded:?}");
    let spike = bars("odds if~d2~>~1~then~20d20~else~0")[0];
    assert!(matches!(spike, (-0.2..0.2, 50.0)), "{spike:?}");
}

#[test]
fn rounding_errors_make_no_pattern_in_a_heat_map() {
    let svg = plot("odds (@a)d(@b)-(@a)d(@b) --set a=1..6 --set b=4,6,10");
    let picture = Picture::new(&svg);
    let fills: Vec<_> = picture.all("rect").map(|cell| cell.attribute("fill")).collect();
    assert!(fills[fills.len() - 18..].iter().all(|fill| fill == &fills[fills.len() - 1]));
}
