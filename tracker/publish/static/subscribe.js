"use strict";

// Only the browser knows where the site is hosted, and so a feed's whole address.
for (const link of document.querySelectorAll("#subscribe dd a")) {
  if (!link.textContent.includes("://")) link.textContent = link.href;
  if (!navigator.clipboard) continue;
  const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
  button.addEventListener("click", () =>
    navigator.clipboard.writeText(link.textContent).then(
      () => (button.textContent = "Copied"),
      () => getSelection().selectAllChildren(link),
    ),
  );
  link.after(button);
}
