// Asks whether a change may set a decision aside.
const dialog = Object.assign(document.createElement("dialog"), { className: "popover question", ariaLabel: "Change a decided row?" });
dialog.setAttribute("aria-describedby", "reopening");
dialog.innerHTML = `<form method="dialog" class="stack">
  <h2>Change a decided row?</h2>
  <p id="reopening"></p>
  <p class="cluster">
    <button class="button primary" value="yes" data-key="y">Make the change <kbd aria-hidden="true">y</kbd></button>
    <button class="button" data-key="n" autofocus>Cancel <kbd aria-hidden="true">n</kbd></button>
  </p>
</form>`;

export function mayReopen(sentence) {
  document.body.append(dialog);
  dialog.querySelector("#reopening").textContent = sentence;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}
