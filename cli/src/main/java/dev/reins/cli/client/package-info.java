@NullMarked
package dev.reins.cli.client;

import org.jspecify.annotations.NullMarked;
