#!/usr/bin/env node
import { commandOfProject } from '../cli/project-command.js';

// A global drey hands over to the one that the project's code imports, so that both use the same classes.
const command = commandOfProject() ?? import.meta.url;
if (command === import.meta.url)
  void import('../cli/main.js').then(({ main }) => main(process.argv.slice(2)));
else void import(command);
