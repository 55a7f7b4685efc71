import { useEffect, useState } from "react";
import { useSessionToken } from "../api/session";
import { arrive } from "../login/arrive";
import { Login } from "../login/Login";
import { Shell } from "./Shell";

export function App() {
  const token = useSessionToken();
  const [arriving, setArriving] = useState(true);
  const [error, setError] = useState<Error | null>(null);
  useEffect(() => {
    async function logIn() {
      setError(null);
      await arrive()?.catch(setError);
      setArriving(false);
    }
    void logIn();
    // A link that is pasted into an open tab changes only the fragment.
    addEventListener("hashchange", logIn);
    return () => removeEventListener("hashchange", logIn);
  }, []);
  if (arriving) return null;
  return token ? <Shell loginError={error} dismiss={() => setError(null)} /> : <Login error={error} />;
}
