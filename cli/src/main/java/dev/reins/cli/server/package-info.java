@NullMarked
package dev.reins.cli.server;

import org.jspecify.annotations.NullMarked;
