element.addEventListener("click", (event) => {
  const target = event.target.closest("[data-act]");
  if (!target || (target.dataset.confirm && !confirm(target.dataset.confirm))) return;
  const { act, value } = target.dataset;
  if (act === "pick") {
    const box = target.getBoundingClientRect();
    const x = (event.clientX - box.left) / box.width;
    const y = (event.clientY - box.top) / box.height;
    trigger("click", { act, value: `${x},${y}` });
  } else {
    trigger("click", { act, value: value ?? "" });
  }
});

// The divider's place is kept on the panel itself, so that a new preview leaves it where it is.
element.addEventListener("input", (event) => {
  element.style.setProperty("--split", `${event.target.value}%`);
});
