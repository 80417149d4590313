// Helpers. Text is only ever set as text, never as markup.
const byId = id => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
const counted = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

// Runs `action`, which uses the browser's storage. A sandboxed frame has none, and it can be full.
function withStorage(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

// The controls that need the script stay hidden until it runs.
document.documentElement.classList.add("scripted");
