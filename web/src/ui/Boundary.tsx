import { Component, type ReactNode } from "react";

type Props = { children: ReactNode; fallback: (error: Error) => ReactNode };

/** Keeps a part that cannot be drawn from blanking the rest. */
export class Boundary extends Component<Props, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    return this.state.error ? this.props.fallback(this.state.error) : this.props.children;
  }
}
