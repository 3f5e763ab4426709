// One notice at the top of a form, in place of the last. With no words, it only removes that one.
export function tell(form, tone, ...words) {
  form.querySelector("[data-told]")?.remove();
  if (!words.length) return;
  const notice = Object.assign(document.createElement("p"), { className: `notice tone-${tone}`, role: tone === "error" ? "alert" : "status" });
  notice.dataset.told = "";
  notice.append(...words);
  form.prepend(notice);
  notice.scrollIntoView({ block: "nearest" });
}
