// A page that cron has stopped updating must not look current.
{
  const stale = document.getElementById("stale");
  const hours = (Date.now() / 1000 - stale.dataset.started) / 3600;
  stale.hidden = hours < 36;
  stale.textContent = `The newest night began ${Math.round(hours / 24)} days ago. Is it still scheduled?`;
}

// Made on demand: a year of a fleet is too many cells to carry a title each.
for (const event of ["mouseover", "focusin"]) {
  const grid = document.querySelector(".grid");
  grid.addEventListener(event, ({ target }) => {
    if (!target.matches("a")) return;
    const night = grid.rows[1].cells[target.parentNode.cellIndex].title;
    target.title = `${target.closest("tr").cells[0].textContent}, ${night}: ${target.className}`;
  });
}
