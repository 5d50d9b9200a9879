/** Browsers offer the clipboard only over HTTPS or on localhost. Elsewhere the text is selected, for the keyboard. */
async function copy(button: HTMLElement, text: HTMLElement): Promise<void> {
  getSelection()?.selectAllChildren(text);
  try {
    await navigator.clipboard.writeText(text.innerText);
    button.textContent = 'Copied';
  } catch {
    button.textContent = 'Selected: press Ctrl+C';
  }
}

for (const button of document.querySelectorAll<HTMLElement>('button[data-copies]')) {
  const text = document.getElementById(String(button.dataset.copies));
  button.hidden = !text;
  if (text) button.addEventListener('click', () => void copy(button, text));
}
