/**
 * What the viewer's pages gain from a script: shortcuts, filters that apply at once, and questions that arrive late.
 * Every page works without it. It never makes markup from text.
 */

const all = (selector: string): ReadonlyArray<HTMLElement> => [...document.querySelectorAll<HTMLElement>(selector)];

const step = (by: number): void => {
  const stops = all("[data-stop]").filter((stop) => stop.closest("details:not([open])") === null);
  const at = stops.findIndex((stop) => (stop.closest("tr") ?? stop).contains(document.activeElement));
  stops[at < 0 ? 0 : at + by]?.focus();
};

let byKeyboard = false;

/** For the keyboard, a fragment gives the focus back to the same field on the page that follows. */
const apply = (field: HTMLSelectElement): void => {
  if (field.form === null) return;
  field.form.action = location.pathname + (byKeyboard ? `#${field.id}` : "");
  field.form.requestSubmit();
};

addEventListener("pointerdown", () => {
  byKeyboard = false;
});

addEventListener("keydown", (event) => {
  const { key, target } = event;
  byKeyboard = true;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target instanceof HTMLSelectElement || (target instanceof HTMLInputElement && target.type === "search")) {
    if (key === "Escape") target.blur();
    if (key !== "Enter" || target instanceof HTMLInputElement) return;
    apply(target);
  } else if (key === "Enter" && target instanceof HTMLLIElement) target.querySelector("summary")?.click();
  else if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
  else {
    // A key that every row has, such as the one that picks a run, means the row with the focus.
    const controls = all("[data-key]").filter(({ dataset }) => dataset.key === key);
    const control = controls.find((one) => one.closest("tr")?.contains(document.activeElement) ?? true);
    if (control === undefined) return;
    if (control.closest("tr") === null) control.focus();
    control.click();
  }
  event.preventDefault();
});

// Arrow keys change a closed list at every press, so from the keyboard a choice waits for Enter.
addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement && !byKeyboard) apply(target);
});

addEventListener("beforeunload", () => document.body.classList.add("busy"));
addEventListener("pageshow", () => document.body.classList.remove("busy"));

/** A large data set takes longer to read than a page may, so its questions come with a second request. */
const fillQuestions = async (): Promise<void> => {
  const address = new URL(location.href);
  address.searchParams.set("wait", "yes");
  const later = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
  const questions = later.querySelectorAll(".asked");
  for (const [at, cell] of all(".asked").entries()) {
    cell.textContent = questions[at]?.textContent ?? "";
    cell.classList.remove("pending");
  }
};

if (all(".asked.pending").length > 0) void fillQuestions();
