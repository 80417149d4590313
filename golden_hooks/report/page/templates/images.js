// Adds the slider to pictures. It shares no name with the rest of the script.
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function slider(frames) {
    const stack = make("div", { className: "stack" });
    const range = make("input", { type: "range", value: 50 });
    range.setAttribute("aria-label", "Before on the left, after on the right");
    range.oninput = () => stack.style.setProperty("--at", `${range.value}%`);
    range.oninput();
    stack.append(...frames.map(frame => frame.cloneNode(true)), range);
    const sharp = frames[0].closest(".sharp") ? " sharp" : "";
    const figure = make("figure", { className: `slider${sharp}` });
    figure.append(make("figcaption", { textContent: "Before ⇆ after" }), stack);
    return figure;
  }

  for (const pictures of all(".pictures")) {
    const frames = all(".before, .after", pictures.firstElementChild);
    if (frames.length < 2) continue;
    const button = make("button", { textContent: "Slider" });
    button.setAttribute("aria-pressed", "false");
    button.onclick = () => {
      const open = pictures.querySelector(".slider");
      if (open) open.remove();
      else pictures.append(slider(frames));
      for (const triptych of all(".triptych", pictures)) triptych.hidden = !open;
      button.setAttribute("aria-pressed", String(!open));
      (pictures.querySelector("input") ?? button).focus({ preventScroll: true });
    };
    pictures.prepend(button);
  }

  addEventListener("keydown", event => {
    if (event.key !== "s" || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("textarea, input:not([type=range])")) return;
    event.target.closest("article")?.querySelector(".pictures > button")?.click();
  });
})();
