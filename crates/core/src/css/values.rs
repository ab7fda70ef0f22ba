//! Reads and writes single CSS values: lengths and colours.

use crate::picture::Rgb;

/// The number in a computed length such as `12.5px`.
pub fn pixels(value: &str) -> Option<f32> {
    value.strip_suffix("px")?.parse().ok()
}

/// A length as CSS, to a hundredth of a pixel.
pub fn px(length: f32) -> String {
    format!("{}px", (length * 100.0).round() / 100.0 + 0.0)
}

/// The sRGB colour and alpha of a colour in any notation.
pub fn color(value: &str) -> Option<(Rgb, u8)> {
    // The parser also takes hexadecimal digits without their mark, which CSS does not.
    if value.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    // A browser gives the result of `color-mix()` in this notation, which the parser lacks.
    let as_rgb = value.strip_prefix("color(srgb ").map(|rest| {
        let percent =
            |part: &str| part.parse::<f32>().map_or(part.to_owned(), |fraction| format!("{}%", fraction * 100.0));
        format!("rgb({})", Vec::from_iter(rest.trim_end_matches(')').split(' ').map(percent)).join(" "))
    });
    let [red, green, blue, alpha] = csscolorparser::parse(as_rgb.as_deref().unwrap_or(value)).ok()?.clamp().to_rgba8();
    Some(([red, green, blue], alpha))
}

pub fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A colour in the notation of another. A name becomes hexadecimal.
pub fn color_like(model: &str, rgb @ [red, green, blue]: Rgb) -> String {
    let (own, comma) =
        (csscolorparser::Color::from_rgba8(red, green, blue, 255), if model.contains(',') { "," } else { "" });
    let round = |number: f32, places: i32| {
        if number.is_nan() { 0.0 } else { (number * 10f32.powi(places)).round() / 10f32.powi(places) + 0.0 }
    };
    match model.split_once('(').map(|(function, _)| function) {
        Some("rgb" | "rgba") => format!("rgb({red}{comma} {green}{comma} {blue})"),
        Some("hsl" | "hsla") => {
            let [hue, saturation, lightness, _] = own.to_hsla();
            format!(
                "hsl({}{comma} {}%{comma} {}%)",
                round(hue, 1),
                round(100.0 * saturation, 1),
                round(100.0 * lightness, 1)
            )
        }
        Some("oklch") => {
            let [lightness, chroma, hue, _] = own.to_oklcha();
            let lightness = if model.contains('%') {
                format!("{}%", round(100.0 * lightness, 1))
            } else {
                round(lightness, 3).to_string()
            };
            format!("oklch({lightness} {} {})", round(chroma, 3), round(hue.to_degrees().rem_euclid(360.0), 1))
        }
        _ if model.starts_with('#') && model.len() == 4 && rgb.iter().all(|channel| channel % 0x11 == 0) => {
            format!("#{:x}{:x}{:x}", red / 0x11, green / 0x11, blue / 0x11)
        }
        _ if model.contains(|letter: char| letter.is_ascii_uppercase()) => hex(rgb).to_uppercase(),
        _ => hex(rgb),
    }
}

/// A computed value as findings give it: colours in hexadecimal.
pub fn shown_value(value: &str) -> String {
    match color(value) {
        Some((_, 0)) => "transparent".into(),
        Some((rgb, 255)) => hex(rgb),
        Some((rgb, alpha)) => format!("{}{alpha:02x}", hex(rgb)),
        None => value.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_are_read_in_every_notation_and_nothing_else_is() {
        for (value, shown) in [
            ("rgba(0, 0, 255, 0.5)", "#0000ff80"),
            ("oklch(0.628 0.2577 29.23)", "#ff0000"),
            ("color(srgb 1 0.2 0 / 0.2)", "#ff330033"),
            ("RebeccaPurple", "#663399"),
            ("400", "400"),
            ("none", "none"),
        ] {
            assert_eq!(shown_value(value), shown);
        }
    }
}
