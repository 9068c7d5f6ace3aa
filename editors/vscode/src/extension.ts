import { commands, window, workspace, type ExtensionContext, type OutputChannel, type TextDocument } from "vscode";
import { DidChangeConfigurationNotification, LanguageClient } from "vscode-languageclient/node";

import { formatOnlyDice, mayHoldDice, selector } from "./documents";
import { locateServer } from "./locate";
import { indentElseRows } from "./rows";

let client: LanguageClient | undefined;
/** The latest start. Each waits for the one before, so that two servers never overlap. */
let starting: Promise<void> | undefined;

export function activate(context: ExtensionContext): void {
  const log = window.createOutputChannel("Dice");
  const restart = () => {
    starting = (starting ?? Promise.resolve())
      .then(() => replaceClient(log))
      .catch((error: unknown) => {
        log.appendLine(String(error));
      });
  };
  // Most Markdown has no dice, and should cost neither a process nor a complaint that it is missing.
  const startIfNeeded = (document: TextDocument) => {
    if (!starting && mayHoldDice(document)) restart();
  };

  context.subscriptions.push(
    log,
    indentElseRows(),
    commands.registerCommand("dice.restartServer", restart),
    workspace.onDidOpenTextDocument(startIfNeeded),
    workspace.onDidChangeTextDocument(({ document }) => {
      startIfNeeded(document);
    }),
    workspace.onDidChangeConfiguration((change) => {
      if (starting && change.affectsConfiguration("dice.serverPath")) restart();
      else if (client?.isRunning() && change.affectsConfiguration("dice.dialect")) {
        void client.sendNotification(DidChangeConfigurationNotification.type, { settings: { dice: serverSettings() } });
      }
    }),
  );
  workspace.textDocuments.forEach(startIfNeeded);
}

export async function deactivate(): Promise<void> {
  await starting;
  await stopClient();
}

function serverSettings(): { dialect: string } {
  return { dialect: workspace.getConfiguration("dice").get("dialect", "standard") };
}

async function stopClient(): Promise<void> {
  const stopping = client;
  client = undefined;
  if (stopping?.isRunning()) await stopping.dispose();
}

async function replaceClient(log: OutputChannel): Promise<void> {
  await stopClient();
  const configured = workspace.getConfiguration("dice").get("serverPath", "").trim();
  const command = await locateServer(configured);
  if (command === undefined) {
    void reportMissingServer(configured);
    return;
  }
  client = new LanguageClient(
    "dice",
    "Dice",
    { command, args: ["lsp"] },
    {
      documentSelector: selector("dice", "markdown"),
      initializationOptions: serverSettings,
      outputChannel: log,
    },
  );
  client.registerFeature(formatOnlyDice(client));
  await client.start();
}

async function reportMissingServer(configured: string): Promise<void> {
  const problem = configured ? `Cannot run "${configured}".` : 'Cannot find the "dice" program.';
  const choice = await window.showErrorMessage(
    `${problem} To install it, run "cargo install --locked --path cli" in the dicevm repository, ` +
      "or set dice.serverPath to where it is.",
    "Set the Path",
    "Try Again",
  );
  if (choice === "Set the Path") await commands.executeCommand("workbench.action.openSettings", "dice.serverPath");
  if (choice === "Try Again") await commands.executeCommand("dice.restartServer");
}
