// A link to an entry opens it and gives it the focus. All else works without a script.
function reveal(id) {
  const entry = document.getElementById(id);
  if (!entry?.matches("details")) return false;
  for (let at = entry; at; at = at.parentElement.closest("details")) at.open = true;
  entry.querySelector("summary").focus({ preventScroll: true });
  entry.scrollIntoView({ block: "nearest" });
  return true;
}

addEventListener("click", (event) => {
  const link = event.target.closest("a")?.getAttribute("href");
  if (link && reveal(link.slice(1))) event.preventDefault();
});
addEventListener("hashchange", () => reveal(location.hash.slice(1)));
reveal(location.hash.slice(1));
