import { Check, Copy, LoaderCircle, type LucideIcon } from 'lucide-react';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { Link } from 'wouter';

interface Look {
  variant?: 'primary' | 'danger' | 'quiet';
  small?: boolean;
  icon?: LucideIcon;
  className?: string;
}

function classOf({ variant, small, className }: Look): string {
  return ['button', variant, small && 'small', className].filter(Boolean).join(' ');
}

type ButtonProps = Look & ComponentProps<'button'> & { busy?: boolean };

export function Button({ variant, small, className, icon: Icon, busy, children, ...props }: ButtonProps) {
  return (
    <button
      type="button"
      {...props}
      className={classOf({ variant, small, className })}
      // Disabling it instead would drop the keyboard's focus.
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : props.onClick}
    >
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, className = '', ...props }: ButtonProps & { label: string }) {
  return (
    <Button variant="quiet" className={`square ${className}`} aria-label={label} title={label} {...props} />
  );
}

export function LinkButton({
  href,
  icon: Icon,
  children,
  ...look
}: Look & { href: string; children: ReactNode }) {
  return (
    <Link href={href} className={classOf(look)}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}

export function CopyButton({ text, label = 'Copy' }: { text: string; label?: string }) {
  const [copied, setCopied] = useState<string>();
  // Browsers offer the clipboard only over HTTPS or on loopback.
  if (!isSecureContext) return null;
  return (
    <Button
      small
      icon={copied === text ? Check : Copy}
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}
      onBlur={() => setCopied(undefined)}
    >
      {copied === text ? 'Copied' : label}
    </Button>
  );
}
