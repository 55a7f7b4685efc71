export const messageBox = "message";

/** Returns to the message box from a button that is about to go. On a touch screen that would raise the keyboard. */
export function focusMessage() {
  if (!matchMedia("(pointer: coarse)").matches) document.getElementById(messageBox)?.focus();
}
