import { Languages, Monitor, Moon, Sun } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { language, languages, setLanguage, t } from '../i18n/index.ts';
import { Button } from '../ui/button.tsx';

const themes = {
  system: { icon: Monitor, next: 'dark' },
  dark: { icon: Moon, next: 'light' },
  light: { icon: Sun, next: 'system' },
} as const;
type Theme = keyof typeof themes;

const { dataset } = document.documentElement;
dataset.theme = localStorage.getItem('theme') ?? 'system';

export function Preferences(): ReactNode {
  const [theme, setTheme] = useState(dataset.theme as Theme);
  const { icon, next } = themes[theme];
  const other = language() === 'en' ? 'zh-CN' : 'en';
  const switchTheme = (): void => {
    dataset.theme = next;
    localStorage.setItem('theme', next);
    setTheme(next);
  };
  return (
    <div className="preferences">
      <Button tone="quiet" icon={Languages} lang={other} onClick={() => setLanguage(other)}>
        {languages[other]}
      </Button>
      <Button tone="quiet" icon={icon} label={t(`theme.${theme}`)} onClick={switchTheme} />
    </div>
  );
}
