import {
  Bell,
  BookOpen,
  ChartColumn,
  FileDiff,
  FolderKey,
  Globe,
  Hand,
  History,
  KeyRound,
  type LucideIcon,
  Mail,
  MessageCircle,
  Plug,
  Scale,
  ScrollText,
  Search,
  Settings,
  Wrench,
} from "lucide-react";
import type { ComponentType } from "react";
import type { Status } from "./api/schema";
import { ApprovalsPage } from "./approvals/ApprovalsPage";
import { AuditPage } from "./audit/AuditPage";
import { ChatPage } from "./chat/ChatPage";
import { ConstitutionPage } from "./constitution/ConstitutionPage";
import { AccountsPage } from "./pages/AccountsPage";
import { AlertsPage } from "./pages/AlertsPage";
import { BrowserPage } from "./pages/BrowserPage";
import { ChangesPage } from "./pages/ChangesPage";
import { GrantsPage } from "./pages/GrantsPage";
import { ProposalsPage } from "./pages/ProposalsPage";
import { SearchPage } from "./pages/SearchPage";
import { SecretsPage } from "./pages/SecretsPage";
import { ServersPage } from "./pages/ServersPage";
import { SettingsPage } from "./pages/SettingsPage";
import { SkillsPage } from "./pages/SkillsPage";
import { ToolsPage } from "./pages/ToolsPage";
import { UsagePage } from "./usage/UsagePage";

export interface PageEntry {
  path: string;
  title: string;
  icon: LucideIcon;
  /** Its id is the second part of the address, or empty. */
  view: ComponentType<{ id: string }>;
  /** Counts what waits for the owner there. */
  waiting?: (status: Status) => number;
}

/** Every page, under its heading in the menu. One more line here adds a page. */
export const sections: Record<string, PageEntry[]> = {
  "": [{ path: "chat", title: "Chat", icon: MessageCircle, view: ChatPage }],
  "For you": [
    { path: "approvals", title: "Approvals", icon: Hand, view: ApprovalsPage, waiting: (s) => s.approvals },
    { path: "proposals", title: "Proposals", icon: FileDiff, view: ProposalsPage, waiting: (s) => s.proposals },
    { path: "alerts", title: "Alerts", icon: Bell, view: AlertsPage, waiting: (s) => s.alerts },
  ],
  Record: [
    { path: "changes", title: "Changes", icon: History, view: ChangesPage },
    { path: "audit", title: "Audit log", icon: ScrollText, view: AuditPage },
    { path: "usage", title: "Usage", icon: ChartColumn, view: UsagePage },
  ],
  Rules: [
    { path: "constitution", title: "Constitution", icon: Scale, view: ConstitutionPage },
    { path: "grants", title: "Grants", icon: FolderKey, view: GrantsPage },
    { path: "tools", title: "Tools", icon: Wrench, view: ToolsPage },
    { path: "mcp", title: "MCP servers", icon: Plug, view: ServersPage },
    { path: "skills", title: "Skills", icon: BookOpen, view: SkillsPage },
    { path: "accounts", title: "Accounts", icon: Mail, view: AccountsPage },
    { path: "secrets", title: "Secrets", icon: KeyRound, view: SecretsPage },
    { path: "search", title: "Search", icon: Search, view: SearchPage },
    { path: "browser", title: "Browser", icon: Globe, view: BrowserPage },
    { path: "settings", title: "Settings", icon: Settings, view: SettingsPage },
  ],
};

export const pages = Object.values(sections).flat();
