import { Route, Routes } from "react-router";
import { Footer } from "./components/Footer";
import { Header } from "./components/Header";
import { PageHead } from "./components/PageHead";
import { routes } from "./routes";
import { useNavigationReset } from "./useNavigationReset";

export function App() {
  useNavigationReset();
  return (
    <div className="flex min-h-dvh flex-col">
      <a href="#main" className="button fixed -top-20 left-4 z-50 focus:top-4">
        Skip to content
      </a>
      <Header />
      <main id="main" tabIndex={-1} className="grow outline-none">
        <Routes>
          {routes.map(({ path, title, description, Component }) => (
            <Route
              key={path}
              path={path}
              element={
                <>
                  <PageHead title={title} description={description} />
                  <Component />
                </>
              }
            />
          ))}
        </Routes>
      </main>
      <Footer />
    </div>
  );
}
