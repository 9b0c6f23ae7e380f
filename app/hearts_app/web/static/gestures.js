// One gesture makes at most one move.

const DOUBLE_TAP_MS = 350;
const DOUBLE_TAP_PX = 12;

// Within `element`, drops the second click of a double click or tap, and a held key's repeats.
// The server can answer between the two, and the second would then land on the next move.
export function withoutRepeats(element) {
  let [tap, lastTap] = [null, null];
  const tappedAgain = () =>
    tap && lastTap && tap.timeStamp - lastTap.timeStamp < DOUBLE_TAP_MS && Math.hypot(tap.x - lastTap.x, tap.y - lastTap.y) < DOUBLE_TAP_PX;
  const drop = (event) => (event.preventDefault(), event.stopPropagation());

  // Browsers count a mouse's clicks, but not all of them count taps.
  element.addEventListener("pointerdown", (event) => ([lastTap, tap] = [tap, event.pointerType === "touch" && event]));
  element.addEventListener("click", (event) => (event.detail > 1 || (event.detail === 1 && tappedAgain())) && drop(event), { capture: true });
  element.addEventListener("keydown", (event) => event.repeat && ["Enter", " "].includes(event.key) && drop(event));
  return element;
}
