@NullMarked
package dev.reins.cli.commands;

import org.jspecify.annotations.NullMarked;
