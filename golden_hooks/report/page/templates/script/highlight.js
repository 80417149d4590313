// Finds words in the text that comes from the repository, and highlights them.
const SEARCHED = ".searched, .diff td:is(.old, .new, .kept):not(.n)";
const OMISSION = /\[…[\d,]+ characters[^…]*…\]/g;
const MOST_HIGHLIGHTS = 1000;
const ESCAPED = /[\\^$.*+?()[\]{}|]/g;

const patternsOf = query =>
  query.split(/\s+/).filter(Boolean).map(word => new RegExp(word.replace(ESCAPED, "\\$&"), "giu"));

// Blanks out the page's words for what it left out of a line. Every character keeps its position.
const textOf = element => element.textContent.replace(OMISSION, said => " ".repeat(said.length));

// The part of an element from character `start` to `end`, which may span marked words.
function rangeIn(element, start, end) {
  const range = new Range(), nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let at = 0; at < end && nodes.nextNode(); at += nodes.currentNode.length) {
    const node = nodes.currentNode;
    if (start >= at && start < at + node.length) range.setStart(node, start - at);
    if (end <= at + node.length) range.setEnd(node, end - at);
  }
  return range;
}

function* matchesIn(elements, patterns) {
  for (const element of elements) {
    for (const pattern of patterns) {
      for (const match of textOf(element).matchAll(pattern)) {
        yield rangeIn(element, match.index, match.index + match[0].length);
      }
    }
  }
}

function highlight(elements, patterns) {
  if (!CSS.highlights) return;
  const found = new Highlight();
  for (const range of matchesIn(elements, patterns)) {
    if (found.add(range).size >= MOST_HIGHLIGHTS) break;
  }
  CSS.highlights.set("match", found);
}
