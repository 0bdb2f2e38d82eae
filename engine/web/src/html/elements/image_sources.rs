//! <https://html.spec.whatwg.org/#select-an-image-source>

use crate::css::media_matches;
use crate::cssom_view::viewport_size;
use crate::prelude::*;

const SUPPORTED_TYPES: [&str; 7] =
    ["", "image/gif", "image/jpeg", "image/jpg", "image/png", "image/svg+xml", "image/webp"];

/// The URL that an `<img>` should show, and its pixel density.
pub(super) fn select_source(image: NodeId, window: &Window) -> Option<(String, f32)> {
    let attribute =
        |element: NodeId, name: LocalName| dom()[element].attribute(&name).unwrap_or_default().trim_ascii().to_owned();
    let in_picture = dom()[image].parent.is_some_and(|parent| dom()[parent].is_html(&local_name!("picture")));
    let is_source = |&sibling: &NodeId| dom()[sibling].is_html(&local_name!("source"));
    let sources: Vec<NodeId> = dom().preceding_siblings(image).take_while(|_| in_picture).filter(is_source).collect();
    let applies = |&source: &NodeId| {
        SUPPORTED_TYPES.contains(&&*attribute(source, local_name!("type")))
            && media_matches(window, &attribute(source, local_name!("media")))
    };
    let scale = window.page()?.emulation.borrow().viewport.scale;
    sources.into_iter().rev().filter(applies).chain([image]).find_map(|element| {
        let mut found = candidates(&attribute(element, local_name!("srcset")), || {
            source_size(&attribute(element, local_name!("sizes")), window)
        });
        let has_widths = attribute(element, local_name!("srcset")).ends_with('w');
        found.extend(
            Some((attribute(element, local_name!("src")), 1.0))
                .filter(|(url, _)| element == image && !url.is_empty() && !has_widths),
        );
        found.sort_by(|a, b| a.1.total_cmp(&b.1));
        found.iter().find(|candidate| candidate.1 >= scale).or(found.last()).cloned()
    })
}

/// <https://html.spec.whatwg.org/#parse-a-srcset-attribute>
fn candidates(mut srcset: &str, source_size: impl Fn() -> f32) -> Vec<(String, f32)> {
    let mut found = Vec::new();
    loop {
        srcset = srcset.trim_start_matches(|c: char| c == ',' || c.is_ascii_whitespace());
        let (url, rest) = srcset.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((srcset, ""));
        if url.is_empty() {
            return found;
        }
        let (descriptors, rest) =
            if url.ends_with(',') { ("", rest) } else { rest.split_once(',').unwrap_or((rest, "")) };
        let descriptor = descriptors.split_ascii_whitespace().next().unwrap_or("1x");
        let number = |unit: char| descriptor.strip_suffix(unit)?.parse::<f32>().ok().filter(|&number| number > 0.0);
        let density = number('x').or_else(|| Some(number('w')? / source_size()));
        found.extend(density.map(|density| (url.trim_end_matches(',').into(), density)));
        srcset = rest;
    }
}

/// <https://html.spec.whatwg.org/#parse-a-sizes-attribute>. A length that needs `calc()` counts as `100vw`.
fn source_size(sizes: &str, window: &Window) -> f32 {
    let (width, height) = viewport_size(window);
    let size = |entry: &str| {
        let (condition, length) = entry.trim().rsplit_once(' ').unwrap_or(("", entry.trim()));
        let units = [("px", 1.0), ("rem", 16.0), ("em", 16.0), ("vw", width / 100.0), ("vh", height / 100.0)];
        let pixels =
            units.into_iter().find_map(|(unit, worth)| Some(length.strip_suffix(unit)?.parse::<f32>().ok()? * worth));
        pixels.filter(|_| media_matches(window, condition))
    };
    sizes.split(',').find_map(size).unwrap_or(width)
}
