import {
  Bell,
  BookOpen,
  Brain,
  CalendarClock,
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
  Smartphone,
  Users,
  Wrench,
} from "lucide-react";
import type { ComponentType } from "react";
import type { Status } from "./api/schema";
import { ApprovalsPage } from "./approvals/ApprovalsPage";
import { ChatPage } from "./chat/ChatPage";
import { ChangesPage } from "./pages/ChangesPage";
import { later } from "./shell/later";

export interface PageEntry {
  path: string;
  title: string;
  icon: LucideIcon;
  /** Its id is the second part of the address, or empty. */
  view: ComponentType<{ id: string }>;
  /** Counts what waits for the owner there. */
  waiting?: (status: Status) => number;
}

/** The heading whose pages show in the menu only on request. */
export const folded = "Connections";

/** Every page, under its heading in the menu. One more line here adds a page. */
export const sections: Record<string, PageEntry[]> = {
  "": [{ path: "chat", title: "Chat", icon: MessageCircle, view: ChatPage }],
  "For you": [
    { path: "approvals", title: "Approvals", icon: Hand, view: ApprovalsPage, waiting: (s) => s.approvals },
    {
      path: "proposals",
      title: "Proposals",
      icon: FileDiff,
      view: later(() => import("./pages/ProposalsPage"), "ProposalsPage"),
      waiting: (s) => s.proposals,
    },
    {
      path: "alerts",
      title: "Alerts",
      icon: Bell,
      view: later(() => import("./pages/AlertsPage"), "AlertsPage"),
      waiting: (s) => s.alerts,
    },
  ],
  Record: [
    { path: "memory", title: "Memory", icon: Brain, view: later(() => import("./pages/MemoryPage"), "MemoryPage") },
    {
      path: "contacts",
      title: "Contacts",
      icon: Users,
      view: later(() => import("./pages/ContactsPage"), "ContactsPage"),
    },
    { path: "changes", title: "Changes", icon: History, view: ChangesPage },
    {
      path: "audit",
      title: "Audit log",
      icon: ScrollText,
      view: later(() => import("./audit/AuditPage"), "AuditPage"),
    },
    { path: "usage", title: "Usage", icon: ChartColumn, view: later(() => import("./usage/UsagePage"), "UsagePage") },
  ],
  Rules: [
    {
      path: "constitution",
      title: "Constitution",
      icon: Scale,
      view: later(() => import("./constitution/ConstitutionPage"), "ConstitutionPage"),
    },
    { path: "jobs", title: "Jobs", icon: CalendarClock, view: later(() => import("./pages/JobsPage"), "JobsPage") },
    { path: "grants", title: "Grants", icon: FolderKey, view: later(() => import("./pages/GrantsPage"), "GrantsPage") },
    {
      path: "secrets",
      title: "Secrets",
      icon: KeyRound,
      view: later(() => import("./pages/SecretsPage"), "SecretsPage"),
    },
    {
      path: "settings",
      title: "Settings",
      icon: Settings,
      view: later(() => import("./pages/SettingsPage"), "SettingsPage"),
    },
  ],
  [folded]: [
    {
      path: "accounts",
      title: "Accounts",
      icon: Mail,
      view: later(() => import("./pages/AccountsPage"), "AccountsPage"),
    },
    {
      path: "channels",
      title: "Channels",
      icon: Smartphone,
      view: later(() => import("./pages/ChannelsPage"), "ChannelsPage"),
    },
    { path: "search", title: "Search", icon: Search, view: later(() => import("./pages/SearchPage"), "SearchPage") },
    { path: "browser", title: "Browser", icon: Globe, view: later(() => import("./pages/BrowserPage"), "BrowserPage") },
    { path: "mcp", title: "MCP servers", icon: Plug, view: later(() => import("./pages/ServersPage"), "ServersPage") },
    { path: "skills", title: "Skills", icon: BookOpen, view: later(() => import("./pages/SkillsPage"), "SkillsPage") },
    {
      path: "tools",
      title: "Tools",
      icon: Wrench,
      view: later(() => import("./pages/ToolsPage"), "ToolsPage"),
      waiting: (s) => s.tools ?? 0,
    },
  ],
};

export const pages = Object.values(sections).flat();

export const waitingIn = (entries: PageEntry[], status?: Status) =>
  entries.reduce((sum, { waiting }) => sum + ((status && waiting?.(status)) || 0), 0);
