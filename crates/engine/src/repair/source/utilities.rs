//! The utility classes of an element as a block of declarations, so that they are edited as a rule is.

use super::declarations::{self, Declared};
use super::tailwind::{self, LENGTHS, SPACE_Y};

const BREAKPOINTS: [(&str, u32); 5] = [("sm", 640), ("md", 768), ("lg", 1024), ("xl", 1280), ("2xl", 1536)];

/// The prefixes of a class that fidelis understands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variant {
    /// An index into the breakpoints, and whether it holds from there up, and not below.
    pub breakpoint: Option<(bool, usize)>,
    /// Whether it styles the element's children.
    pub is_for_children: bool,
}

impl Variant {
    /// The variants that hold at some widths alone, the commonest breakpoint first.
    pub fn by_width() -> impl Iterator<Item = Self> {
        [1, 2, 0, 3].into_iter().flat_map(|index| {
            [true, false].map(|is_up| Self { breakpoint: Some((is_up, index)), is_for_children: false })
        })
    }

    /// A class's variant and the rest of it.
    pub fn of(class: &str) -> Option<(Self, &str)> {
        let (mut variant, mut rest) = (Self::default(), class);
        while let Some((prefix, more)) = rest.split_once(':').filter(|(prefix, _)| !prefix.contains('[')) {
            let (is_up, name) = prefix.strip_prefix("max-").map_or((true, prefix), |name| (false, name));
            match name {
                "*" => variant.is_for_children = true,
                _ => variant.breakpoint = Some((is_up, BREAKPOINTS.iter().position(|own| own.0 == name)?)),
            }
            rest = more;
        }
        Some((variant, rest))
    }

    pub fn query(self) -> Option<String> {
        self.breakpoint
            .map(|(is_up, index)| format!("(width {} {}px)", if is_up { ">=" } else { "<" }, BREAKPOINTS[index].1))
    }

    /// A later rank overrides an earlier one.
    pub fn rank(self) -> usize {
        let by_width = self.breakpoint.map_or(0, |(is_up, index)| if is_up { 10 + index } else { 9 - index });
        2 * by_width + usize::from(self.is_for_children)
    }

    fn prefix(self) -> String {
        let width = self
            .breakpoint
            .map(|(is_up, index)| format!("{}{}:", if is_up { "" } else { "max-" }, BREAKPOINTS[index].0));
        width.unwrap_or_default() + if self.is_for_children { "*:" } else { "" }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Utilities {
    pub variant: Variant,
    /// All classes of the elements, and of their parent.
    pub classes: String,
    pub parent_classes: String,
}

/// Each class that is understood, with its variant, its properties and their value.
fn understood(classes: &str) -> impl Iterator<Item = (&str, Variant, Vec<&'static str>, String)> {
    classes.split_whitespace().filter_map(|class| {
        let (variant, rest) = Variant::of(class)?;
        let (properties, value) = tailwind::read(rest)?;
        Some((class, variant, properties, value))
    })
}

fn is_named_size(class: &str, properties: &[&str]) -> bool {
    properties == ["font-size"] && !class.ends_with(']')
}

impl Utilities {
    /// The variants among some classes. The plain one is always there.
    pub fn variants(classes: &str) -> std::collections::BTreeSet<Variant> {
        understood(classes).map(|own| own.1).chain([Variant::default()]).collect()
    }

    /// A declaration for each property that its classes set.
    pub fn declared(&self) -> Vec<Declared> {
        let mut own = Vec::from_iter(understood(&self.classes).filter(|own| own.1 == self.variant));
        own.sort_by_key(|own| std::cmp::Reverse(own.2.len()));
        let mut all: Vec<Declared> = Vec::new();
        for (property, value) in own.iter().flat_map(|own| own.2.iter().map(|property| (property, &own.3))) {
            all.retain(|declared| declared.name != *property);
            all.push(Declared::new(property, value));
        }
        all
    }

    /// Rules that do what the classes for the edited declarations will, wherever no other class overrides them.
    pub(super) fn css(&self, selector: &str, written: &[Declared], declared: &[Declared]) -> String {
        let mut changed = Vec::from_iter(declared.iter().filter(|declared| !written.contains(declared)).cloned());
        let implied = self.implied_line_height(&changed, declared);
        changed.extend(implied.clone());
        let rule = |declared: &Declared| {
            let own = understood(&self.classes).filter(|own| own.1.is_for_children == self.variant.is_for_children);
            let inherited =
                understood(&self.parent_classes).filter(|own| own.1.is_for_children && !self.variant.is_for_children);
            let is_implied = implied.as_ref() == Some(declared);
            let rivals = own.chain(inherited).filter(|(class, variant, properties, _)| {
                let overrides =
                    properties.contains(&declared.name.as_str()) || is_implied && is_named_size(class, properties);
                variant.rank() > self.variant.rank() && overrides
            });
            let limits = rivals.map(|rival| rival.1.query().map_or("not all".into(), |query| format!("not {query}")));
            let rule = match declared.name.as_str() {
                SPACE_Y => format!(
                    "{selector} > :not(:last-child, [class*='mb-'], [class*='my-']) {{ margin-bottom: {} }}",
                    declared.value
                ),
                _ => format!("{selector} {{ {} }}", declared.text()),
            };
            limits.chain(self.variant.query()).fold(rule, |rule, query| format!("@media {query} {{ {rule} }}"))
        };
        changed.iter().map(rule).collect()
    }

    /// The line height that follows from a changed font size, unless a class sets one.
    fn implied_line_height(&self, changed: &[Declared], declared: &[Declared]) -> Option<Declared> {
        let size = changed.iter().find(|it| it.name == "font-size")?;
        let plain = Vec::from_iter(
            understood(&self.classes).filter(|own| own.1 == Variant::default() && own.1 != self.variant),
        );
        if declarations::governing(declared, "line-height").is_some()
            || plain.iter().any(|own| own.2 == ["line-height"])
        {
            return None;
        }
        let of_plain = || tailwind::line_height(&plain.iter().find(|own| is_named_size(own.0, &own.2))?.3);
        Some(Declared::new(
            "line-height",
            tailwind::line_height(&size.value).or_else(of_plain).unwrap_or("inherit".into()),
        ))
    }

    /// The classes to take away and those to add, so that the elements have some declarations.
    pub(super) fn swap(
        &self,
        written: &[Declared],
        declared: &[Declared],
        theme: &[(String, String)],
    ) -> [Vec<String>; 2] {
        let mut open =
            Vec::from_iter(declared.iter().filter(|declared| !written.contains(declared)).map(|it| it.name.as_str()));
        let mut had = Vec::new();
        // A class that sets an edited property goes, so its other properties need classes too.
        let mut own = Vec::from_iter(understood(&self.classes).filter(|own| own.1 == self.variant));
        while let Some(at) = own.iter().position(|own| own.2.iter().any(|property| open.contains(property))) {
            let (class, _, properties, _) = own.remove(at);
            had.push(class.to_owned());
            open.extend(properties);
        }
        let mut open = Vec::from_iter(declared.iter().filter(|declared| open.contains(&declared.name.as_str())));
        let mut wanted = Vec::new();
        for (prefix, properties) in LENGTHS {
            let values: Option<Vec<&Declared>> =
                properties.iter().map(|name| open.iter().copied().find(|it| it.name == *name)).collect();
            if let Some(values) = values.filter(|values| values.iter().all(|it| it.value == values[0].value)) {
                let Declared { name, value, .. } = values[0];
                wanted.push(tailwind::named(name, value).unwrap_or_else(|| tailwind::write_length(prefix, value)));
                open.retain(|declared| !values.contains(declared));
            }
        }
        wanted.extend(open.iter().map(|declared| tailwind::write(&declared.name, &declared.value, theme)));
        let mut wanted = Vec::from_iter(wanted.into_iter().map(|class| self.variant.prefix() + &class));
        had.retain(|class| wanted.extract_if(.., |new| new == class).count() == 0);
        [had, wanted]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(classes: &str, variant: Variant, property: &str, value: &str) -> ([String; 2], String) {
        let own = Utilities { variant, classes: classes.into(), parent_classes: String::new() };
        let (written, mut declared) = (own.declared(), own.declared());
        declarations::set(&mut declared, property, value);
        (own.swap(&written, &declared, &[]).map(|classes| classes.join(" ")), own.css("a", &written, &declared))
    }

    #[test]
    fn a_size_brings_its_line_height_only_where_no_other_class_does() {
        let (plain, wide) = (Variant::default(), Variant::by_width().next().unwrap());
        for (classes, variant, wanted) in [
            ("text-xl md:text-2xl", plain, Some("@media not (width >= 768px) { a { line-height: inherit } }")),
            ("text-xl md:text-[30px]", plain, Some("} }a { line-height: inherit }")),
            ("text-base md:text-2xl", wide, Some("line-height: 1.5")),
            ("leading-tight md:text-2xl", wide, None),
        ] {
            let css = edited(classes, variant, "font-size", "21px").1;
            assert!(wanted.map_or(!css.contains("line-height"), |wanted| css.contains(wanted)), "{classes}: {css}");
        }
    }

    #[test]
    fn an_edit_becomes_the_fewest_classes_and_yields_to_later_variants() {
        let (classes, css) = edited("flex p-4 md:pt-8 hover:p-1", Variant::default(), "padding-top", "8px");
        assert_eq!(classes, ["p-4", "px-4 pt-2 pb-4"]);
        assert_eq!(css, "@media not (width >= 768px) { a { padding-top: 8px } }");
        assert_eq!(
            edited("md:text-sm", Variant::by_width().next().unwrap(), "font-size", "16px").0,
            ["md:text-sm", "md:text-base"]
        );
    }
}
