// Copies commands exactly. Left to themselves, browsers turn a no-break space into a plain one.
document.addEventListener("copy", event => {
  const selection = getSelection();
  if (selection.isCollapsed) return;
  const range = selection.getRangeAt(0), node = range.commonAncestorContainer;
  if (!(node.closest ? node : node.parentElement).closest(".command code, .hint")) return;
  event.clipboardData.setData("text/plain", range.toString());
  event.preventDefault();
});

for (const button of all(".command .copy")) {
  button.onclick = () => {
    button.focus();
    // Unlike navigator.clipboard, this works in a sandboxed frame and over plain HTTP.
    getSelection().selectAllChildren(button.parentNode.querySelector("code"));
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  };
  button.onblur = () => { button.textContent = "Copy"; };
}
