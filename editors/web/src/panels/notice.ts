// A short message at the foot of the page.

import { byId } from "../dom.js";

const BRIEF_MILLISECONDS = 3000;

const notice = byId("notice", HTMLElement);
const text = byId("notice-text", HTMLElement);
let timer: number | undefined;

byId("notice-close", HTMLButtonElement).onclick = hideNotice;

export function hideNotice(): void {
  clearTimeout(timer);
  notice.classList.remove("shown");
  text.textContent = "";
}

/** It stays until it is closed. */
export function warn(message: string): void {
  clearTimeout(timer);
  notice.classList.add("shown");
  text.textContent = message;
}

/** It goes by itself. */
export function notify(message: string): void {
  warn(message);
  timer = setTimeout(hideNotice, BRIEF_MILLISECONDS);
}
