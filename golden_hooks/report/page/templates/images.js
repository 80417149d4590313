// Adds a slider, a zoom and a choice of backdrop to pictures. The block keeps its names private.
(() => {
  const BACKDROPS = ["chequered", "white", "black"];
  const LARGEST_SCALE = 16;
  const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
  const isPlain = event => !(event.ctrlKey || event.metaKey || event.altKey);

  function button(label, key, onclick) {
    const element = make("button", { type: "button", onclick }, label);
    if (key) Object.assign(element, { title: `Key: ${key}`, ariaKeyShortcuts: key });
    return element;
  }

  // The backdrop of transparent pixels is one setting for the whole page.
  function backdropButton() {
    return button("Backdrop", null, () => {
      const { dataset } = document.documentElement;
      dataset.backdrop = BACKDROPS[(BACKDROPS.indexOf(dataset.backdrop ?? BACKDROPS[0]) + 1) % 3];
    });
  }

  // A range input would take all four arrows, Home, End and the page keys, and so stop scrolling.
  function slider(overview, close) {
    const frames = all(".before, .after", overview);
    const [left, right] = frames.map(frame => frame.ariaLabel);
    const stack = make("div", { className: "stack", tabIndex: 0, role: "slider" });
    stack.ariaLabel = `${left} on the left, ${right} on the right`;
    stack.append(...frames.map(frame => frame.cloneNode(true)));
    const moveTo = percent => {
      stack.ariaValueNow = clamp(percent, 0, 100);
      stack.style.setProperty("--at", `${stack.ariaValueNow}%`);
    };
    stack.onpointerdown = stack.onpointermove = event => {
      if (!event.buttons) return;
      stack.setPointerCapture(event.pointerId);
      const box = stack.getBoundingClientRect();
      moveTo((100 * (event.clientX - box.left)) / box.width);
    };
    stack.onkeydown = event => {
      const moveBy = percent => () => moveTo(Number(stack.ariaValueNow) + percent);
      const action = { ArrowLeft: moveBy(-5), ArrowRight: moveBy(5), Escape: close }[event.key];
      if (!action || !isPlain(event)) return;
      event.preventDefault();
      event.stopPropagation();
      action();
    };
    moveTo(50);
    const caption = make("figcaption", {}, `${left} ⇆ ${right}`);
    const figure = make("figure", { className: "slider", style: overview.style.cssText }, caption, stack);
    figure.classList.toggle("sharp", overview.classList.contains("sharp"));
    return figure;
  }

  function toggleSlider(pictures, toggle) {
    const overview = pictures.querySelector(".overview"), open = pictures.querySelector(".slider");
    if (open) open.remove();
    else overview.after(slider(overview, () => toggle.click()));
    overview.hidden = !open;
    toggle.ariaPressed = !open;
    (pictures.querySelector(".stack") ?? toggle).focus({ preventScroll: true });
    // Closing the slider of a tall image must not leave the reader far below its entry.
    if (open && pictures.getBoundingClientRect().top < 0) toggle.scrollIntoView({ block: "center" });
  }

  // One side at a time, over the whole window. Changing sides keeps the place, so that what changed
  // flickers. `start` has the `side` to show, and a `region` or a `point` to put in the middle.
  function zoom(pictures, start = {}) {
    const overview = pictures.querySelector(".overview");
    const pixels = parseFloat(overview.style.getPropertyValue("--pixels"));
    const frames = all(".frame", overview).map(frame => frame.cloneNode(true));
    const outlines = frames.flatMap(frame => all(".outline", frame));
    const canvas = make("div", { className: "canvas" }, ...frames, ...outlines);
    const viewport = make("div", { className: "viewport", tabIndex: 0, autofocus: true }, canvas);
    const percentage = make("output");
    let scale = 1, region = -1;

    // Points are fractions of the canvas's width and height.
    function middleOf(element) {
      const box = element.getBoundingClientRect(), around = canvas.getBoundingClientRect();
      return [
        (box.left + box.width / 2 - around.left) / around.width,
        (box.top + box.height / 2 - around.top) / around.height,
      ];
    }
    function show(wanted, [x, y] = middleOf(viewport)) {
      const fitting = scale * Math.min(viewport.clientWidth / canvas.offsetWidth, viewport.clientHeight / canvas.offsetHeight);
      scale = clamp(wanted, Math.min(fitting, 1), LARGEST_SCALE);
      canvas.style.width = `${pixels * scale}px`;
      canvas.classList.toggle("sharp", scale >= 2);
      percentage.value = `${Math.round(100 * scale)}%`;
      viewport.scrollTo(
        x * canvas.offsetWidth - viewport.clientWidth / 2,
        y * canvas.offsetHeight - viewport.clientHeight / 2,
      );
    }
    function showRegion(index) {
      region = index % outlines.length;
      const { width, height } = outlines[region].getBoundingClientRect();
      const fitting = 0.8 * scale * Math.min(viewport.clientWidth / width, viewport.clientHeight / height);
      show(clamp(fitting, Math.min(viewport.clientWidth / pixels, 1), 2), middleOf(outlines[region]));
    }
    function showSide(index) {
      frames.forEach((frame, at) => {
        frame.hidden = at !== index;
        sides[at].ariaPressed = at === index;
      });
    }

    const sides = all(".frame", overview).map((frame, at) =>
      button(frame.parentNode.querySelector("b").textContent, `${at + 1}`, () => showSide(at)));
    const [smaller, larger] = [["−", "-", 0.5], ["+", "+", 2]].map(([label, key, factor]) =>
      button(label, key, () => show(scale * factor)));
    smaller.ariaLabel = "Zoom out";
    larger.ariaLabel = "Zoom in";
    const tools = make("div", { className: "picture-tools" },
      make("span", {}, ...sides), make("span", {}, smaller, percentage, larger));
    if (outlines.length) tools.append(button("Next change", "n", () => showRegion(region + 1)));
    if (canvas.querySelector(".backdrop")) tools.append(backdropButton());
    tools.append(button("Close", "z", () => dialog.close()));
    for (const tool of all("[aria-keyshortcuts]", tools)) {
      if (!tool.ariaLabel) tool.append(" ", make("kbd", { ariaHidden: true }, tool.ariaKeyShortcuts));
    }

    const dialog = make("dialog", { className: "zoom", ariaLabel: "Zoom" }, tools, viewport);
    dialog.onclose = () => dialog.remove();
    dialog.onkeydown = event => {
      event.stopPropagation(); // Else the key that closes it would open it again.
      const key = event.key === "=" ? "+" : event.key;
      if (isPlain(event)) all("button", tools).find(tool => tool.ariaKeyShortcuts === key)?.click();
    };
    document.body.append(dialog);
    dialog.showModal();
    const side = frames.findIndex(frame => frame.classList.contains(start.side ?? "after"));
    showSide(Math.max(side, 0));
    canvas.style.width = `${pixels}px`;
    const filling = clamp(Math.floor(viewport.clientWidth / pixels), 1, 4);
    show(start.point ? filling : Math.min(viewport.clientWidth / pixels, filling), start.point ?? [0.5, 0]);
    if (outlines.length && !start.point) showRegion(start.region ?? 0);
  }

  function zoomAtClick(pictures, event) {
    const frame = event.target.closest(".triptych .frame");
    if (!frame) return;
    const side = frame.classList[1], closeUp = frame.closest(".close-up");
    const box = frame.getBoundingClientRect();
    const point = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    zoom(pictures, closeUp ? { side, region: closeUp.dataset.region - 1 } : { side, point });
  }

  // The pictures of the current entry, or else those that fill most of the window.
  function picturesInView() {
    const seen = element => {
      const box = element.getBoundingClientRect();
      return Math.min(box.bottom, innerHeight) - Math.max(box.top, 0);
    };
    const own = current?.querySelector(".pictures");
    if (own && seen(own) > 0) return own;
    // Measuring inside a card that is out of view would force the browser to lay it out.
    const near = all(".pictures").filter(pictures => seen(pictures.closest("article, li")) > 0);
    return near.filter(pictures => seen(pictures) > 0).sort((a, b) => seen(b) - seen(a))[0];
  }

  for (const pictures of all(".pictures:has(.frame)")) {
    const tools = make("div", { className: "picture-tools" }, button("Zoom", "z", () => zoom(pictures)));
    if (all(".overview :is(.before, .after)", pictures).length === 2) {
      const toggle = button("Slider", "s", () => toggleSlider(pictures, toggle));
      toggle.ariaPressed = false;
      tools.append(toggle);
    }
    if (pictures.querySelector(".backdrop")) tools.append(backdropButton());
    pictures.querySelector(".unscripted-zoom")?.remove();
    pictures.prepend(tools);
    pictures.onclick = event => zoomAtClick(pictures, event);
  }

  addEventListener("keydown", event => {
    const { key, target } = event;
    if (!["s", "z"].includes(key) || !isPlain(event) || target === filter) return;
    if (document.querySelector("dialog[open]")) return;
    picturesInView()?.querySelector(`[aria-keyshortcuts="${key}"]`)?.click();
  });
})();
