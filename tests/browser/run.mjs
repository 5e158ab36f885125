// Runs check.py in Pyodide, the Python of JupyterLite. Usage: node run.mjs FOLDER
// FOLDER holds node_modules/pyodide, NumPy for WebAssembly in site/, and expected.json.
import { dirname, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const folder = resolve(process.argv[2]);
const { loadPyodide } = await import(pathToFileURL(`${folder}/node_modules/pyodide/pyodide.mjs`));
const python = await loadPyodide();
python.mountNodeFS("/browser", folder);
python.mountNodeFS("/checkout", resolve(dirname(fileURLToPath(import.meta.url)), "../.."));
try {
  python.runPython(`
import runpy, sys
sys.dont_write_bytecode = True
sys.path[:0] = ["/checkout", "/browser/site"]
runpy.run_path("/checkout/tests/browser/check.py")["check"]("/browser/expected.json")
`);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
