import { Moon, Sun, SunMoon } from "lucide-react";
import { useState } from "react";

const key = "albert.theme";
const themes = {
  system: { icon: SunMoon, next: "light" },
  light: { icon: Sun, next: "dark" },
  dark: { icon: Moon, next: "system" },
} as const;
type Theme = keyof typeof themes;

const saved = () => (Object.keys(themes).find((name) => name === localStorage.getItem(key)) ?? "system") as Theme;

// Set before the first paint, and for the login page too.
document.documentElement.dataset.theme = saved();

export function ThemeButton() {
  const [theme, setTheme] = useState(saved);
  const { icon: Icon, next } = themes[theme];
  function change() {
    localStorage.setItem(key, next);
    document.documentElement.dataset.theme = next;
    setTheme(next);
  }
  return (
    <button type="button" className="quiet" onClick={change}>
      <Icon /> Theme: {theme}
    </button>
  );
}
