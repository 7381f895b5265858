import type { AnchorHTMLAttributes, MouseEvent } from "react";
import type { View } from "../model/view";
import { go, hrefOf } from "../shell/navigation";

/** A real link, so that it can be copied or opened in a new tab. */
export function Link({ to, ...rest }: { to: Partial<View> } & AnchorHTMLAttributes<HTMLAnchorElement>) {
  const follow = (event: MouseEvent) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(to);
  };
  return <a {...rest} href={hrefOf(to)} onClick={follow} />;
}

interface TabsProps {
  label: string;
  className?: string;
  tabs: { name: string; to: Partial<View>; current: boolean }[];
}

export function Tabs({ label, tabs, className = "tabs" }: TabsProps) {
  return (
    <nav className={className} aria-label={label}>
      {tabs.map(({ name, to, current }) => (
        <Link key={name} to={to} aria-current={current || undefined}>
          {name}
        </Link>
      ))}
    </nav>
  );
}
