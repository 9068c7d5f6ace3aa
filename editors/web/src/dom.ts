// Making and finding elements. A string is always put in as text, and never as HTML.

type Child = Node | string | false | null | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false && child !== null && child !== undefined));
  return made;
}

export function button(className: string, onclick: () => void, ...children: Child[]): HTMLButtonElement {
  return element("button", { type: "button", className, onclick }, ...children);
}

/** An element of `index.html`. */
export function byId<Type extends HTMLElement>(id: string, type: new () => Type): Type {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id} of this type`);
  return found;
}

/** Prose in which backticks mark notation. */
export function prose(text: string): (Node | string)[] {
  return text.split("`").map((part, index) => (index % 2 === 1 ? element("code", {}, part) : part));
}

/** A message or a hint of the engine's, which starts in lower case, as prose. */
export function sentence(text: string): (Node | string)[] {
  return prose(capitalised(text));
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
