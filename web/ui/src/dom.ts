/** Strings among the children become text nodes, so they are never read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function button(label: string, onClick: () => void): HTMLButtonElement {
  return Object.assign(element("button", "", label), { onclick: onClick });
}

export function link(href: string, label: string, className = ""): HTMLAnchorElement {
  return Object.assign(element("a", className, label), { href });
}

export function themeColor(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
